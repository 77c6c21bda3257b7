// The overloads of transform that Thrust finds by argument-dependent lookup.
#pragma once

#include <thrust/transform.h>
#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(transform, A, A, B, C);
THRUST_EXT_DECLARE_DECOYS(transform, A, A, B, C, D);
THRUST_EXT_DEFINE_PROBE(transform);
}  // namespace probe

template <class Policy, class Output, class Op, class First, class... Others>
using if_transform_is_ours =
    if_all<may_map<Policy, Output, Op, First, Others...>,
           probe::no_user_transform<void, Policy, First, First, Others..., Output, Op>>;

namespace overloads {

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Input, class Output, class Op,
          if_transform_is_ours<Policy, Output, Op, Input> = 0>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Output transform(Policy& policy, Input first, Input last,
                                                                 Output output, Op op) {
  const auto count = static_cast<std::ptrdiff_t>(last - first);
  return detail::try_map("transform", policy, output, count, op, first)
             ? output + count
             : thrust::transform(detail::on_stock(policy), first, last, output, op);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Input1, class Input2, class Output, class Op,
          if_transform_is_ours<Policy, Output, Op, Input1, Input2> = 0>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Output transform(Policy& policy, Input1 first1, Input1 last1,
                                                                 Input2 first2, Output output, Op op) {
  const auto count = static_cast<std::ptrdiff_t>(last1 - first1);
  return detail::try_map("transform", policy, output, count, op, first1, first2)
             ? output + count
             : thrust::transform(detail::on_stock(policy), first1, last1, first2, output, op);
}

}  // namespace overloads
}  // namespace detail
THRUST_EXT_NAMESPACE_END
