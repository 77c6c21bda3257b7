// min_element, max_element and minmax_element.
#pragma once

#include <thrust_ext/algorithm/fold.h>
#include <thrust_ext/detail/fold/extreme_fold.h>
#include <thrust_ext/dispatch/operators.h>

#include <cuda/std/__utility/pair.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Input, class Compare, extreme... Sought>
struct extreme_choice {
  using element = plain_t<argument_t<fold_operand_t<Input>>>;
  using traits = predicate_traits<Compare, Input, Input>;
  static constexpr order ordering = !traits::is_known || !operates_on<Compare, element> ? order::unknown
                                    : operation_of<Compare> == operation::less          ? order::ascending
                                    : operation_of<Compare> == operation::greater       ? order::descending
                                                                                        : order::unknown;
  using type = extreme_fold<traits, element, ordering, Sought...>;
};

// Under any other comparator, the answer may depend on how the elements are paired.
template <class Choice>
struct orders_numbers
    : std::conjunction<need<reason::element, std::is_arithmetic<typename Choice::element>>,
                       need<reason::functor, std::bool_constant<Choice::ordering != order::unknown>>> {};

// `StockCall::run` is the algorithm on stock.
template <class StockCall, class Policy, class Input, class Compare, extreme... Sought>
struct extreme_search
    : std::conjunction<is_foldable<Policy, Input>, orders_numbers<extreme_choice<Input, Compare, Sought...>>,
                       may_fold<Policy, extreme_choice<Input, Compare, Sought...>, Input>,
                       need<reason::overload, typename StockCall::template no_user<Policy, Input, Compare>,
                            probe::no_user_fold<Policy, Input, Compare>>> {
  THRUST_EXT_INLINE_MEMBER auto run(Policy& policy, Input first, Input last,
                                    [[maybe_unused]] Compare compare = {}) {
    using fold_type = typename extreme_choice<Input, Compare, Sought...>::type;
    fold_type fold;
    auto found = typename fold_type::result();
    const std::ptrdiff_t count = last - first;
    if (count > 0 && !detail::try_fold(StockCall::name(), policy, found, count, fold, first)) {
      if constexpr (fold_may_decline<Policy, fold_type, Input>) {
        return StockCall::run(policy, first, last, compare);
      }
    }
    const auto at = [&](size_t slot) -> Input {
      return first + static_cast<std::ptrdiff_t>(found.indices[slot]);
    };
    if constexpr (sizeof...(Sought) == 1) {
      return at(0);
    } else {
      return ::cuda::std::pair<Input, Input>(at(0), at(1));
    }
  }
};

template <class Input>
using default_less = stock_operators::less<value_t<Input>>;

#define THRUST_EXT_IMPLEMENT_EXTREME(algorithm, ...)                                                   \
  namespace probe {                                                                                    \
  THRUST_EXT_DECLARE_DECOYS(algorithm, A, A);                                                          \
  THRUST_EXT_DECLARE_SYSTEM_DECOYS(algorithm, A, A, B);                                                \
  THRUST_EXT_DEFINE_PROBE(algorithm);                                                                  \
  }                                                                                                    \
  THRUST_EXT_DEFINE_STOCK_CALL(algorithm)                                                              \
  struct stock_##algorithm {                                                                           \
    THRUST_EXT_HOST_DEVICE static const char* name() { return #algorithm; }                            \
    template <class Policy, class Input, class Compare>                                                \
    using no_user = std::conjunction<probe::no_user_##algorithm<void, Policy, Input, Input>,           \
                                     probe::no_user_##algorithm<void, Policy, Input, Input, Compare>>; \
    template <class Policy, class... Arguments>                                                        \
    THRUST_EXT_HOST_DEVICE static THRUST_EXT_ALWAYS_INLINE auto run(Policy& policy,                    \
                                                                    const Arguments&... arguments) {   \
      return lookup::stock_##algorithm(policy, arguments...);                                          \
    }                                                                                                  \
  };                                                                                                   \
  template <class Policy, class Input>                                                                 \
  struct implementation<names::algorithm, Policy, Input, Input>                                        \
      : extreme_search<stock_##algorithm, Policy, Input, default_less<Input>, __VA_ARGS__> {};         \
  template <class Policy, class Input, class Compare>                                                  \
  struct implementation<names::algorithm, Policy, Input, Input, Compare>                               \
      : extreme_search<stock_##algorithm, Policy, Input, Compare, __VA_ARGS__> {}

THRUST_EXT_IMPLEMENT_EXTREME(min_element, extreme::least);
THRUST_EXT_IMPLEMENT_EXTREME(max_element, extreme::greatest);
THRUST_EXT_IMPLEMENT_EXTREME(minmax_element, extreme::least, extreme::greatest);
#undef THRUST_EXT_IMPLEMENT_EXTREME

}  // namespace detail
THRUST_EXT_NAMESPACE_END
