// gather and gather_if.
#pragma once

#include <thrust_ext/algorithm/rewrite.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(gather, A, A, B, C);
THRUST_EXT_DECLARE_DECOYS(gather_if, A, A, D, B, C);
THRUST_EXT_DECLARE_DECOYS(gather_if, A, A, D, B, C, E);
THRUST_EXT_DEFINE_PROBE(gather);
THRUST_EXT_DEFINE_PROBE(gather_if);
}  // namespace probe

template <class Policy, class... Arguments>
struct may_rewrite<names::gather, Policy, Arguments...> : only_on_cuda<Policy> {};
template <class Policy, class... Arguments>
struct may_rewrite<names::gather_if, Policy, Arguments...> : only_on_cuda<Policy> {};

template <class AsMap, class Map, class Input, class Output>
auto rewrite(names::gather* /*name*/, AsMap as_map, Map first, Map last, Input input, Output output) {
  return as_map(output, between{first, last}, output, copy_element{}, detail::permuted(input, first));
}

template <class AsMap, class Map, class Stencil, class Input, class Output, class Predicate = copy_element>
auto rewrite(names::gather_if* /*name*/, AsMap as_map, Map first, Map last, Stencil stencil, Input input,
             Output output, Predicate predicate = {}) {
  return as_map(output, between{first, last}, detail::where(output, stencil, predicate), copy_element{},
                detail::permuted(input, first));
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(gather);
THRUST_EXT_IMPLEMENT_BY_REWRITE(gather_if);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
