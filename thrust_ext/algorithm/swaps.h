// swap_ranges of numbers. Other elements may have a swap of their own.
#pragma once

#include <thrust_ext/algorithm/rewrite.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(swap_ranges, A, A, B);
THRUST_EXT_DEFINE_PROBE(swap_ranges);
}  // namespace probe

template <class T>
struct swap_values : works_in_place, unfetched_on_stock {
  THRUST_EXT_HOST_DEVICE ::cuda::std::tuple<T, T> operator()(T left, T right) const { return {right, left}; }
};
template <class T>
inline constexpr expression of_functor<swap_values<T>>{};

template <class AsMap, class Left, class Right, class Extent>
auto as_swap(AsMap as_map, Left left, Right right, Extent extent) {
  using both = ::cuda::std::tuple<Left, Right>;
  return as_map(right, extent, thrust::zip_iterator<both>(both(left, right)), swap_values<value_t<Left>>{},
                left, right);
}

template <class Left, class Right>
using are_swappable =
    std::conjunction<need<reason::iterator, is_nested_output<Left>, is_nested_output<Right>,
                          std::bool_constant<survey_of<Left>.is_readable && survey_of<Right>.is_readable>>,
                     holds_numbers<Left, Right>,
                     need<reason::element, std::is_same<value_t<Left>, value_t<Right>>>>;

template <class Policy, class Left, class Right>
struct may_rewrite<names::swap_ranges, Policy, Left, Left, Right>
    : std::conjunction<in_parallel<Policy>, are_swappable<Left, Right>> {};

template <class AsMap, class Left, class Right>
auto rewrite(names::swap_ranges* /*name*/, AsMap as_map, Left first, Left last, Right right) {
  return detail::as_swap(as_map, first, right, between{first, last});
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(swap_ranges);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
