// Making views, and filling and transforming them.
#pragma once

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust_ext/algorithm/all.h>
#include <thrust_ext/views/checks.h>
#include <thrust_ext/views/host_rows.h>
#include <cuda/std/tuple>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/views/cuda_rows.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

using host::fill_view_on;
using host::map_rows_on;
#if THRUST_EXT_HAS_CUDA
using cuda::fill_view_on;
using cuda::map_rows_on;
#endif

template <class Value>
struct constant {
  Value value;
  THRUST_EXT_HOST_DEVICE const Value& operator()() const { return value; }
};

template <class Value>
inline constexpr expression of_functor<constant<Value>> = of_type<Value>;

// Sends checked views to the flat algorithms, to their system's rows, or to stock Thrust.
// A policy with a loop of its own keeps it.
template <class Policy, class T, class Op>
constexpr bool maps_views() {
  if constexpr (is_served<Policy>) {
    return !probe::foundation<Policy, T*, Op>::loop();
  } else {
    return false;
  }
}

// Transforms one element, given its number. This serves every view that its system does not take.
template <class Inputs, class T, class Op, class... In>
struct element_transform;

template <size_t... View, class T, class Op, class... In>
struct element_transform<std::index_sequence<View...>, T, Op, In...> {
  locator<1 + sizeof...(In)> elements;
  T* out;
  Op op;
  ::cuda::std::tuple<In*...> in;

  THRUST_EXT_HOST_DEVICE void operator()(size_t element) {
    const auto offset = elements.offset_bytes(element);
    detail::assign_result(*detail::offset_by(out, offset.of[0]), op,
                          *detail::offset_by(::cuda::std::get<View>(in), offset.of[View + 1])...);
  }
};

template <class Policy, size_t Views, class T, class Op, class... In>
bool map_rows(const char* algorithm, Policy& policy, const layout<Views>& shape, T* out, Op& op, In*... in) {
  const watch call(system_of<Policy>{}, algorithm, shape.elements() * sizeof(T), reason::none);
  return call.record(detail::map_rows_on<maps_on<system_of<Policy>, T*, Op, In*...>>(
      system_of<Policy>{}, policy, shape, std::index_sequence_for<In...>{}, out, op, in...));
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, size_t Views, class T, class Op, class... In>
THRUST_EXT_HOST_DEVICE void transform_layout([[maybe_unused]] const char* algorithm, Policy& policy,
                                             const layout<Views>& shape, T* out, Op& op, In*... in) {
  using inputs = std::index_sequence_for<In...>;
  using one_by_one = element_transform<inputs, T, Op, In...>;
  if constexpr (detail::maps_views<Policy, T, Op>()) {
    if (THRUST_EXT_ON_HOST && detail::map_rows(algorithm, policy, shape, out, op, in...)) {
      return;
    }
  }
  thrust::for_each_n(policy, thrust::counting_iterator<size_t>(0), shape.elements(),
                     one_by_one{{shape, 0}, out, op, {in...}});
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class T, class Op, class First, class... Others>
THRUST_EXT_HOST_DEVICE void transform_flat(Policy& policy, T* out, size_t count, Op& op, First* first,
                                           Others*... others) {
  // Without the drop-in, Thrust would not find our overload.
  if constexpr (why_left<names::transform, Policy, First*, First*, Others*..., T*, Op> == reason::none) {
    overloads::transform(policy, first, first + count, others..., out, op);
  } else {
    thrust::transform(policy, first, first + count, others..., out, op);
  }
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class T, size_t Rank, class Op, class... Inputs>
THRUST_EXT_HOST_DEVICE void transform_views(Policy& policy, const pitched_view<T, Rank>& out, Op& op,
                                            const Inputs&... inputs) {
  (detail::check_same_extents(out, inputs), ...);
  if (out.empty()) {
    return;
  }
  const auto shape = detail::checked_layout(out, inputs...);
  if (shape.rank == 1 && shape.has_contiguous_rows({{sizeof(T), sizeof(typename Inputs::element_type)...}})) {
    detail::transform_flat(policy, out.data_handle(), shape.elements(), op, inputs.data_handle()...);
  } else {
    detail::transform_layout("transform", policy, shape, out.data_handle(), op, inputs.data_handle()...);
  }
}

// A transform whose functor's exception reaches the caller. On OpenMP, stock's would end the program.
template <class Policy, class Out, class Op, class In, class... Others>
void transform_catching(const policy_base<Policy>& policy, Out* out, size_t count, Op op, In* in,
                        Others*... others) {
#ifdef _OPENMP
  if constexpr (std::is_same_v<system_of<Policy>, omp::system>) {
    const layout<2 + sizeof...(Others)> run{1, {{count, {{sizeof(Out), sizeof(In), sizeof(Others)...}}}}};
    detail::transform_layout("transform", detail::derived(policy), run, out, op, in, others...);
  } else
#endif
  {
    thrust::transform(policy, in, in + count, others..., out, op);
  }
}

// Plain nested loops, which unroll where a kernel fills a small view of fixed size.
THRUST_EXT_NO_EXEC_CHECK
template <size_t Dimension, class T, size_t Rank, class Value>
THRUST_EXT_HOST_DEVICE void fill_nested(const pitched_view<T, Rank>& view, T* first, const Value& value) {
  if constexpr (Dimension == Rank) {
    *first = value;
  } else {
    for (size_t i = 0; i < view.extent(Dimension); ++i) {
      detail::fill_nested<Dimension + 1>(view, detail::offset_by(first, i * view.pitch_bytes(Dimension)),
                                         value);
    }
  }
}

template <class Policy, class T>
void fill_rows(Policy& policy, const layout<1>& shape, T* out, const T& value) {
  const watch call(system_of<Policy>{}, "fill", shape.elements() * sizeof(T), reason::none);
  call.record(shape.rank == 1 && shape.has_contiguous_rows({{sizeof(T)}})
                  ? system_of<Policy>::template fills<T>::run(policy, 0, shape.elements(), out, value)
                  : detail::fill_view_on(system_of<Policy>{}, policy, shape, out, value));
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class T, size_t Rank>
THRUST_EXT_HOST_DEVICE void fill_view(Policy& policy, const pitched_view<T, Rank>& view,
                                      const std::remove_cv_t<T>& value) {
  if (view.empty()) {
    return;
  }
  const layout<1> shape = detail::checked_layout(view);
  if (!THRUST_EXT_ON_HOST) {
    detail::fill_nested<0>(view, view.data_handle(), value);
  } else if constexpr (fills_runs<Policy, T> && !may_share_padding<T>()) {
    detail::fill_rows(policy, shape, view.data_handle(), value);
  } else {
    constant<std::remove_cv_t<T>> op{value};
    detail::transform_layout("fill", policy, shape, view.data_handle(), op);
  }
}

}  // namespace detail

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
