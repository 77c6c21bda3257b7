// copy and copy_n, within one system.
#pragma once

#include <thrust_ext/algorithm/rewrite.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_SYSTEM_DECOYS(copy, A, A, B);
THRUST_EXT_DECLARE_SYSTEM_DECOYS(copy_n, A, C, B);
THRUST_EXT_DEFINE_PROBE(copy);
THRUST_EXT_DEFINE_PROBE(copy_n);
}  // namespace probe

template <class Input, class Output>
using is_memcpy =
    std::conjunction<thrust::is_contiguous_iterator<Input>, thrust::is_contiguous_iterator<Output>,
                     std::is_same<value_t<Input>, value_t<Output>>>;

template <class Policy, class Input, class Output>
struct may_rewrite<names::copy, Policy, Input, Input, Output>
    : only_on_cuda<Policy, need<reason::iterator, std::negation<is_memcpy<Input, Output>>>> {};

template <class Policy, class Input, class Size, class Output>
struct may_rewrite<names::copy_n, Policy, Input, Size, Output>
    : std::conjunction<
          in_parallel<Policy>, need<reason::size, std::is_integral<Size>>,
          std::conditional_t<runs_on_cuda<Policy>, may_rewrite<names::copy, Policy, Input, Input, Output>,
                             need<reason::none>>> {};

template <class AsMap, class Input, class Output>
auto rewrite(names::copy* /*name*/, AsMap as_map, Input first, Input last, Output output) {
  return as_map(output, between{first, last}, output, copy_element{}, first);
}

template <class AsMap, class Input, class Size, class Output>
auto rewrite(names::copy_n* /*name*/, AsMap as_map, Input first, Size count, Output output) {
  return as_map(output, counted{count}, output, copy_element{}, first);
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(copy);
THRUST_EXT_IMPLEMENT_BY_REWRITE(copy_n);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
