// transform_if.
#pragma once

#include <thrust_ext/algorithm/rewrite.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(transform_if, A, A, B, C, D);
THRUST_EXT_DECLARE_DECOYS(transform_if, A, A, E, B, C, D);
THRUST_EXT_DECLARE_DECOYS(transform_if, A, A, F, E, B, C, D);
THRUST_EXT_DEFINE_PROBE(transform_if);
}  // namespace probe

template <class AsMap, class Input, class Output, class Op, class Predicate>
auto rewrite(names::transform_if* /*name*/, AsMap as_map, Input first, Input last, Output output, Op op,
             Predicate predicate) {
  return as_map(output, between{first, last}, detail::where(output, first, predicate), op, first);
}

template <class AsMap, class Input, class Stencil, class Output, class Op, class Predicate>
auto rewrite(names::transform_if* /*name*/, AsMap as_map, Input first, Input last, Stencil stencil,
             Output output, Op op, Predicate predicate) {
  return as_map(output, between{first, last}, detail::where(output, stencil, predicate), op, first);
}

template <class AsMap, class Input1, class Input2, class Stencil, class Output, class Op, class Predicate>
auto rewrite(names::transform_if* /*name*/, AsMap as_map, Input1 first1, Input1 last1, Input2 first2,
             Stencil stencil, Output output, Op op, Predicate predicate) {
  return as_map(output, between{first1, last1}, detail::where(output, stencil, predicate), op, first1,
                first2);
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(transform_if);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
