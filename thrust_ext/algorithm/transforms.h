// Unary and binary transform.
#pragma once

#include <thrust/transform.h>
#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class Output, class Op, class First, class... Others>
using may_transform =
    std::conjunction<may_map<Policy, Output, Op, First, Others...>,
                     need<reason::overload, probe::no_user_map<Policy, Output, Op, First, Others...>>>;

template <class Policy, class Input, class Output, class Op>
struct implementation<names::transform, Policy, Input, Input, Output, Op>
    : may_transform<Policy, Output, Op, Input> {
  THRUST_EXT_INLINE_MEMBER Output run(Policy& policy, Input first, Input last, Output output, Op op) {
    const auto count = static_cast<std::ptrdiff_t>(last - first);
    if (!detail::try_map("transform", policy, output, count, op, first)) {
      if constexpr (may_decline<Policy, Output, Op, Input>) {
        return thrust::transform(detail::on_stock(policy), first, last, output, op);
      }
    }
    return output + count;
  }
};

template <class Policy, class Input1, class Input2, class Output, class Op>
struct implementation<names::transform, Policy, Input1, Input1, Input2, Output, Op>
    : may_transform<Policy, Output, Op, Input1, Input2> {
  THRUST_EXT_INLINE_MEMBER Output run(Policy& policy, Input1 first1, Input1 last1, Input2 first2,
                                      Output output, Op op) {
    const auto count = static_cast<std::ptrdiff_t>(last1 - first1);
    if (!detail::try_map("transform", policy, output, count, op, first1, first2)) {
      if constexpr (may_decline<Policy, Output, Op, Input1, Input2>) {
        return thrust::transform(detail::on_stock(policy), first1, last1, first2, output, op);
      }
    }
    return output + count;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
