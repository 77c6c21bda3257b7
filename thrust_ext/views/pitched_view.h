// The view that `pitched` and `subview` return, to which every mdspan is converted.
#pragma once

#include <thrust_ext/detail/errors.h>
#include <thrust_ext/views/layout.h>
#include <cuda/std/mdspan>
#include <utility>

#if THRUST_EXT_HAS_CUDA_MDSPAN
#include <cuda/mdspan>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// An integer of any type, so that a braced list may mix them.
struct any_index {
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  THRUST_EXT_HOST_DEVICE constexpr any_index(Integer number)  // NOLINT(*-explicit-*)
      : value(static_cast<size_t>(number)) {}
  size_t value;
};

// One number a dimension: from a braced list, an array or a cuda::std::extents.
template <size_t Rank>
struct index_list {
  size_t values[larger(Rank, 1)] = {};

  index_list() = default;

  template <class... Integers,
            std::enable_if_t<
                sizeof...(Integers) == Rank && Rank != 0 && (std::is_integral_v<Integers> && ...), int> = 0>
  THRUST_EXT_HOST_DEVICE index_list(Integers... numbers)
      : values{static_cast<size_t>(numbers)...} {}  // NOLINT(*-explicit-*)

  template <class Extents, std::enable_if_t<Extents::rank() == Rank, int> = 0>
  THRUST_EXT_HOST_DEVICE index_list(const Extents& extents) {  // NOLINT(*-explicit-*)
    if constexpr (Rank != 0) {
      for (size_t d = 0; d < Rank; ++d) {
        values[d] = static_cast<size_t>(extents.extent(d));
      }
    }
  }

  THRUST_EXT_NO_EXEC_CHECK
  template <
      template <class, size_t> class Array, class Integer,
      std::enable_if_t<std::is_integral_v<Integer> && std::is_aggregate_v<Array<Integer, Rank>>, int> = 0>
  THRUST_EXT_HOST_DEVICE index_list(const Array<Integer, Rank>& numbers) {  // NOLINT(*-explicit-*)
    for (size_t d = 0; d != Rank; ++d) {
      values[d] = static_cast<size_t>(numbers[d]);
    }
  }
};

// For parameters: the rank is not deduced from it.
template <size_t Rank>
using indices = std::common_type_t<index_list<Rank>>;

template <class T, size_t Rank>
class pitched_view {
 public:
  static_assert(Rank <= max_rank, "thrust_ext: a view has at most 8 dimensions");
  using element_type = T;

  THRUST_EXT_HOST_DEVICE pitched_view(T* first, const index_list<Rank>& extents,
                                      const index_list<Rank>& pitch_bytes)
      : first_(first), extents_(extents), pitch_bytes_(pitch_bytes) {}

  THRUST_EXT_HOST_DEVICE static constexpr size_t rank() { return Rank; }
  THRUST_EXT_HOST_DEVICE T* data_handle() const { return first_; }
  THRUST_EXT_HOST_DEVICE size_t extent(size_t dimension) const { return extents_.values[dimension]; }
  THRUST_EXT_HOST_DEVICE size_t pitch_bytes(size_t dimension) const { return pitch_bytes_.values[dimension]; }

  THRUST_EXT_HOST_DEVICE bool empty() const {
    for (size_t d = 0; d != Rank; ++d) {
      if (extent(d) == 0) {
        return true;
      }
    }
    return false;
  }

  template <class... Indices>
  THRUST_EXT_HOST_DEVICE T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "thrust_ext: a view takes one index for each dimension");
    [[maybe_unused]] size_t d = 0;
    size_t offset_bytes = 0;
    ((offset_bytes += static_cast<size_t>(indices) * pitch_bytes(d++)), ...);
    return *detail::offset_by(first_, offset_bytes);
  }

 private:
  T* first_;
  index_list<Rank> extents_;
  index_list<Rank> pitch_bytes_;
};

template <class View>
inline constexpr bool is_view = false;
template <class T, size_t Rank>
inline constexpr bool is_view<pitched_view<T, Rank>> = true;

// By conversion, because cuda::device_mdspan and its kin derive from mdspan.
template <class T, class Extents, class Layout, class Accessor>
std::true_type is_mdspan(const ::cuda::std::mdspan<T, Extents, Layout, Accessor>*);
std::false_type is_mdspan(const void*);

template <class... Views>
using if_views =
    std::enable_if_t<((is_view<Views> || decltype(detail::is_mdspan(std::declval<Views*>()))::value) && ...),
                     int>;

template <class Accessor>
inline constexpr bool is_plain_accessor = false;
template <class T>
inline constexpr bool is_plain_accessor<::cuda::std::default_accessor<T>> = true;
#if THRUST_EXT_HAS_DEVICE_ACCESSORS
template <class Accessor>
inline constexpr bool is_plain_accessor<::cuda::host_accessor<Accessor>> = is_plain_accessor<Accessor>;
template <class Accessor>
inline constexpr bool is_plain_accessor<::cuda::device_accessor<Accessor>> = is_plain_accessor<Accessor>;
template <class Accessor>
inline constexpr bool is_plain_accessor<::cuda::managed_accessor<Accessor>> = is_plain_accessor<Accessor>;
#endif

template <class T, size_t Rank>
THRUST_EXT_HOST_DEVICE pitched_view<T, Rank> as_pitched(const pitched_view<T, Rank>& view) {
  return view;
}

template <class T, class Extents, class Layout, class Accessor>
THRUST_EXT_HOST_DEVICE pitched_view<T, Extents::rank()> as_pitched(
    const ::cuda::std::mdspan<T, Extents, Layout, Accessor>& view) {
  constexpr bool is_plain_layout = std::is_same_v<Layout, ::cuda::std::layout_right> ||
                                   std::is_same_v<Layout, ::cuda::std::layout_left> ||
                                   std::is_same_v<Layout, ::cuda::std::layout_stride>;
  static_assert(is_plain_layout,
                "thrust_ext: an mdspan's layout must be layout_right, layout_left or layout_stride");
  static_assert(
      is_plain_accessor<Accessor>,
      "thrust_ext: an mdspan's accessor must be default_accessor, or its host, device or managed form");
  index_list<Extents::rank()> pitch_bytes;
  if constexpr (Extents::rank() != 0 && is_plain_layout) {
    for (size_t d = 0; d < Extents::rank(); ++d) {
      const auto stride = static_cast<size_t>(view.stride(d));
      // Left for `check_view` to refuse, unless the view never takes this step.
      pitch_bytes.values[d] =
          overflows(stride, sizeof(T)) ? max_object_bytes / alignof(T) * alignof(T) : stride * sizeof(T);
    }
  }
  return {view.data_handle(), view.extents(), pitch_bytes};
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
