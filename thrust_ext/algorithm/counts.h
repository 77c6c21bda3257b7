// count and count_if.
#pragma once

#include <thrust_ext/algorithm/equality.h>
#include <thrust_ext/detail/fold/sum_fold.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(count, A, A, const B&);
THRUST_EXT_DECLARE_DECOYS(count_if, A, A, B);
THRUST_EXT_DEFINE_PROBE(count);
THRUST_EXT_DEFINE_PROBE(count_if);
}  // namespace probe
THRUST_EXT_DEFINE_STOCK_CALL(count_if)

template <class Policy, class Input, class Op>
struct count_choice {
  // On CUDA, stock counts a predicate's answer of 2 twice.
  using type = count_fold<predicate_traits<Op, Input>, Op,
                          std::conditional_t<runs_on_cuda<Policy>, std::ptrdiff_t, bool>,
                          detail::unless_wrapped<Input>(shown::const_element)>;
};

template <class Policy, class Input, class Op>
using may_count =
    std::conjunction<may_fold<Policy, count_choice<Policy, Input, Op>, Input>,
                     need<reason::overload, probe::no_user_count_if<void, Policy, Input, Input, Op>,
                          probe::no_user_fold<Policy, Input, Op>>>;

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Input, class Op>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE difference_t<Input> count_matches(const char* algorithm,
                                                                                  Policy& policy, Input first,
                                                                                  Input last, Op op) {
  typename count_choice<Policy, Input, Op>::type fold{{}, op};
  std::ptrdiff_t total = 0;
  if (const std::ptrdiff_t count = last - first; count <= 0) {
    detail::finish_empty_sum(policy, count);
  } else if (!detail::try_fold(algorithm, policy, total, count, fold, first)) {
    if constexpr (fold_may_decline<Policy, decltype(fold), Input>) {
      return lookup::stock_count_if(policy, first, last, op);
    }
  }
  return static_cast<difference_t<Input>>(total);
}

template <class Policy, class Input, class Op>
struct implementation<names::count_if, Policy, Input, Input, Op> : may_count<Policy, Input, Op> {
  THRUST_EXT_INLINE_MEMBER auto run(Policy& policy, Input first, Input last, Op op) {
    return detail::count_matches("count_if", policy, first, last, op);
  }
};

template <class Policy, class Input, class Value>
struct implementation<names::count, Policy, Input, Input, Value>
    : std::conjunction<
          may_compare_with<may_count, Policy, Input, Value>,
          need<reason::overload, probe::no_user_count<void, Policy, Input, Input, const Value>>> {
  THRUST_EXT_INLINE_MEMBER auto run(Policy& policy, Input first, Input last, const Value& value) {
    return detail::count_matches("count", policy, first, last, detail::equality_with<Policy, Input>(value));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
