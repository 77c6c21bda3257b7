// The overload of tabulate: a map of the index. thrust::sequence arrives here too.
#pragma once

#include <thrust/tabulate.h>
#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(tabulate, A, A, B);
THRUST_EXT_DEFINE_PROBE(tabulate);
}  // namespace probe

template <class Policy, class Output, class Op>
using if_tabulate_is_ours = if_all<may_map<Policy, Output, Op, index_operand>,
                                   probe::no_user_tabulate<void, Policy, Output, Output, Op>>;

namespace overloads {

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Op, if_tabulate_is_ours<Policy, Output, Op> = 0>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void tabulate(Policy& policy, Output first, Output last,
                                                              Op op) {
  if (!detail::try_map(is_sequence_functor<Op> ? "sequence" : "tabulate", policy, first, last - first, op,
                       index_operand{0})) {
    thrust::tabulate(detail::on_stock(policy), first, last, op);
  }
}

}  // namespace overloads
}  // namespace detail
THRUST_EXT_NAMESPACE_END
