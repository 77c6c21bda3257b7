// swap_ranges and reverse, of numbers. Other elements may have a swap of their own.
#pragma once

#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T>
struct swap_values : works_in_place, unfetched_on_stock {
  THRUST_EXT_HOST_DEVICE ::cuda::std::tuple<T, T> operator()(T left, T right) const { return {right, left}; }
};

template <class T>
inline constexpr expression of_functor<swap_values<T>>{};

template <class System, class One, class Other>
auto swap_elements([[maybe_unused]] One one, [[maybe_unused]] std::ptrdiff_t count,
                   [[maybe_unused]] Other other) {
  if constexpr (!is_number<value_t<One>> || !std::is_same_v<value_t<One>, value_t<Other>>) {
    return left<reason::element>{};
  } else if constexpr (!is_nested_output<One> || !is_nested_output<Other>) {
    return left<reason::iterator>{};
  } else {
    using both = ::cuda::std::tuple<One, Other>;
    return detail::map<System>(count, thrust::zip_iterator<both>(both(one, other)),
                               swap_values<value_t<One>>{}, one, other)
        .returning(offset_from{other});
  }
}

template <class System>
struct algorithm<names::swap_ranges, System> {
  template <class One, class Other>
  static auto rewrite(One first, One last, Other other) {
    return detail::swap_elements<System>(first, last - first, other);
  }
};

template <class System>
struct algorithm<names::reverse, System> {
  template <class Iterator>
  static auto rewrite(Iterator first, Iterator last) {
    return detail::swap_elements<System>(first, (last - first) / 2, stock_reverse_iterator<Iterator>(last));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
