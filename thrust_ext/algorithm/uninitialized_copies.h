// uninitialized_copy and uninitialized_copy_n.
#pragma once

#include <thrust_ext/algorithm/rewrite.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(uninitialized_copy, A, A, B);
THRUST_EXT_DECLARE_DECOYS(uninitialized_copy_n, A, C, B);
THRUST_EXT_DEFINE_PROBE(uninitialized_copy);
THRUST_EXT_DEFINE_PROBE(uninitialized_copy_n);
}  // namespace probe

// Constructing a number from a number is assigning it.
template <class Policy, class Input, class Output>
struct may_rewrite<names::uninitialized_copy, Policy, Input, Input, Output>
    : only_on_cuda<Policy, is_plain_range<Output>, holds_numbers<Input, Output>> {};

template <class Policy, class Input, class Size, class Output>
struct may_rewrite<names::uninitialized_copy_n, Policy, Input, Size, Output>
    : std::conjunction<may_rewrite<names::uninitialized_copy, Policy, Input, Input, Output>,
                       need<reason::size, std::is_integral<Size>>> {};

template <class AsMap, class Input, class Output>
auto rewrite(names::uninitialized_copy* /*name*/, AsMap as_map, Input first, Input last, Output output) {
  return as_map(output, between{first, last}, output, unfetched<copy_element>{}, first);
}

template <class AsMap, class Input, class Size, class Output>
auto rewrite(names::uninitialized_copy_n* /*name*/, AsMap as_map, Input first, Size count, Output output) {
  return as_map(output, counted{count}, output, unfetched<copy_element>{}, first);
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(uninitialized_copy);
THRUST_EXT_IMPLEMENT_BY_REWRITE(uninitialized_copy_n);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
