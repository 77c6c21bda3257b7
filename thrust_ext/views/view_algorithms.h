// Making views, and filling and transforming them.
#pragma once

#include <thrust_ext/views/rows.h>

THRUST_EXT_NAMESPACE_BEGIN

/// What `pitched` and `subview` return: `pitched_view<T, Rank>`.
using detail::pitched_view;

/// A view whose pitches, one for each dimension, are in bytes and need be no multiple of the element.
///
///   auto image = thrust_ext::pitched(pixels, {height, width}, {row_pitch_bytes, sizeof(uchar3)});
template <class T, size_t Rank>
THRUST_EXT_HOST_DEVICE auto pitched(T* first, const detail::indices<Rank>& extents,
                                    const detail::any_index (&pitch_bytes)[Rank]) {
  detail::index_list<Rank> pitches;
  for (size_t d = 0; d < Rank; ++d) {
    pitches.values[d] = pitch_bytes[d].value;
  }
  return detail::checked_pitched(first, extents, pitches);
}

/// The same, with the pitches in a std::array or a cuda::std::array.
template <class T, template <class, size_t> class Array, class Integer, size_t Rank>
THRUST_EXT_HOST_DEVICE auto pitched(T* first, const detail::indices<Rank>& extents,
                                    const Array<Integer, Rank>& pitch_bytes) {
  return detail::checked_pitched(first, extents, detail::index_list<Rank>(pitch_bytes));
}

/// The box of `view` that starts at `offsets`, as a pitched view. It must lie within `view`.
///
///   auto corner = thrust_ext::subview(image, {0, width - 8}, {8, 8});
template <class View, detail::if_views<View> = 0>
THRUST_EXT_HOST_DEVICE auto subview(const View& view, const detail::indices<View::rank()>& offsets,
                                    const detail::indices<View::rank()>& extents) {
  return detail::checked_box(detail::as_pitched(view), offsets, extents);
}

/// Sets every element of `view` to `value`, converted to the element type.
///
///   thrust_ext::fill(thrust::device, corner, uchar3{255, 0, 0});
THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class View, detail::if_views<View> = 0,
          class Value = std::remove_cv_t<typename View::element_type>>
THRUST_EXT_HOST_DEVICE void fill(const detail::policy_base<Policy>& policy, const View& view,
                                 const Value& value) {
  detail::fill_view(detail::derived(policy), detail::as_pitched(view),
                    static_cast<std::remove_cv_t<typename View::element_type>>(value));
}

/// Sets each element of `out` to `op` of the same element of `in`. The views have equal extents and any
/// layouts. They must be the same elements, or share none.
///
///   thrust_ext::transform(thrust::device, image, grey, [] __device__(uchar3 pixel) { return pixel.y; });
THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class In, class Out, class Op, detail::if_views<In, Out> = 0>
THRUST_EXT_HOST_DEVICE void transform(const detail::policy_base<Policy>& policy, const In& in, const Out& out,
                                      Op op) {
  detail::transform_views(detail::derived(policy), detail::as_pitched(out), op, detail::as_pitched(in));
}

/// The same, with two inputs.
THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class In1, class In2, class Out, class Op, detail::if_views<In1, In2, Out> = 0>
THRUST_EXT_HOST_DEVICE void transform(const detail::policy_base<Policy>& policy, const In1& in1,
                                      const In2& in2, const Out& out, Op op) {
  detail::transform_views(detail::derived(policy), detail::as_pitched(out), op, detail::as_pitched(in1),
                          detail::as_pitched(in2));
}

THRUST_EXT_NAMESPACE_END
