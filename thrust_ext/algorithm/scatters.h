// scatter_if. A plain scatter is as fast on stock.
#pragma once

#include <thrust_ext/algorithm/rewrite.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(scatter_if, A, A, B, D, C);
THRUST_EXT_DECLARE_DECOYS(scatter_if, A, A, B, D, C, E);
THRUST_EXT_DEFINE_PROBE(scatter_if);
}  // namespace probe

template <class Policy, class... Arguments>
struct may_rewrite<names::scatter_if, Policy, Arguments...> : only_on_cuda<Policy> {};

template <class AsMap, class Input, class Map, class Stencil, class Output, class Predicate = copy_element>
auto rewrite(names::scatter_if* /*name*/, AsMap as_map, Input first, Input last, Map map, Stencil stencil,
             Output output, Predicate predicate = {}) {
  return as_map(first, between{first, last}, detail::where(detail::permuted(output, map), stencil, predicate),
                copy_element{}, first);
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(scatter_if);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
