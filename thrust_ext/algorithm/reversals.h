// reverse and reverse_copy.
#pragma once

#include <thrust_ext/algorithm/swaps.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(reverse, A, A);
THRUST_EXT_DECLARE_DECOYS(reverse_copy, A, A, B);
THRUST_EXT_DEFINE_PROBE(reverse);
THRUST_EXT_DEFINE_PROBE(reverse_copy);
}  // namespace probe

template <class Policy, class Iterator>
struct may_rewrite<names::reverse, Policy, Iterator, Iterator>
    : only_on_cuda<Policy, are_swappable<Iterator, Iterator>> {};
template <class Policy, class Input, class Output>
struct may_rewrite<names::reverse_copy, Policy, Input, Input, Output>
    : only_on_cuda<Policy, is_readable<Policy, Input>> {};

template <class AsMap, class Iterator>
auto rewrite(names::reverse* /*name*/, AsMap as_map, Iterator first, Iterator last) {
  return detail::as_swap(as_map, first, stock_reverse_iterator<Iterator>(last), counted{(last - first) / 2});
}

template <class AsMap, class Input, class Output>
auto rewrite(names::reverse_copy* /*name*/, AsMap as_map, Input first, Input last, Output output) {
  return as_map(output, between{first, last}, output, copy_element{}, stock_reverse_iterator<Input>(last));
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(reverse);
THRUST_EXT_IMPLEMENT_BY_REWRITE(reverse_copy);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
