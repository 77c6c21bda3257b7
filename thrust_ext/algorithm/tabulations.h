// tabulate: a map of the index. thrust::sequence arrives here too.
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
struct implementation<names::tabulate, Policy, Output, Output, Op>
    : std::conjunction<
          may_map<Policy, Output, Op, index_operand>,
          need<reason::overload, probe::no_user_tabulate<void, Policy, Output, Output, Op>,
               probe::no_user_map<Policy, Output, Op, thrust::counting_iterator<std::ptrdiff_t>>>> {
  THRUST_EXT_INLINE_MEMBER void run(Policy& policy, Output first, Output last, Op op) {
    if (!detail::try_map(is_sequence_functor<Op> ? "sequence" : "tabulate", policy, first, last - first, op,
                         index_operand{0})) {
      if constexpr (may_decline<Policy, Output, Op, index_operand>) {
        thrust::tabulate(detail::on_stock(policy), first, last, op);
      }
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
