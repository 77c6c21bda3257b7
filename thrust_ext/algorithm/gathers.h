// gather. Stock's gather_if is a transform_if, and is served as one.
#pragma once

#include <thrust_ext/algorithm/rewrite.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(gather, A, A, B, C);
THRUST_EXT_DEFINE_PROBE(gather);
}  // namespace probe

template <class Policy, class... Arguments>
struct may_rewrite<names::gather, Policy, Arguments...> : only_on_cuda<Policy> {};

template <class AsMap, class Map, class Input, class Output>
auto rewrite(names::gather* /*name*/, AsMap as_map, Map first, Map last, Input input, Output output) {
  return as_map(output, between{first, last}, output, copy_element{}, detail::permuted(input, first));
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(gather);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
