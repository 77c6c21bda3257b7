// The algorithms that thrust_ext serves, and the conditions on which it takes a call of one.
#pragma once

#include <thrust_ext/detail/trace.h>
#include <thrust_ext/dispatch/policies.h>

// clang-format off
#define THRUST_EXT_FOR_EACH_ALGORITHM(DO)                               \
  DO(fill) DO(fill_n) DO(uninitialized_fill) DO(uninitialized_fill_n)   \
  DO(generate) DO(generate_n) DO(tabulate) DO(transform)                \
  DO(transform_if) DO(copy) DO(copy_n) DO(for_each) DO(for_each_n)      \
  DO(uninitialized_copy) DO(uninitialized_copy_n) DO(replace)           \
  DO(replace_if) DO(replace_copy) DO(replace_copy_if) DO(reverse)       \
  DO(reverse_copy) DO(swap_ranges) DO(gather) DO(adjacent_difference)   \
  DO(find) DO(find_if) DO(find_if_not) DO(all_of) DO(is_sorted_until)   \
  DO(mismatch) DO(equal) DO(count) DO(count_if)                         \
  DO(min_element) DO(max_element) DO(minmax_element)                    \
  DO(reduce) DO(transform_reduce) DO(inner_product)
// clang-format on

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace names {
#define THRUST_EXT_DECLARE_NAME(name) struct name;
THRUST_EXT_FOR_EACH_ALGORITHM(THRUST_EXT_DECLARE_NAME)
#undef THRUST_EXT_DECLARE_NAME
}  // namespace names

// In a std::conjunction of these, a condition is looked at only if those before it hold, and `blamed` is the
// reason of the first that fails.
template <reason Blamed, class... Conditions>
struct need : std::bool_constant<std::conjunction_v<Conditions...>> {
  static constexpr reason blamed = Blamed;
};

// The implementation of an algorithm that is a map by another name.
template <class Name, class Policy, class... Arguments>
struct rewritten : need<reason::iterator, std::false_type> {};

// Each other algorithm specialises this for its arguments. It derives from the conditions on which the call
// is ours, and has `run(policy, arguments...)`.
template <class Name, class Policy, class... Arguments>
struct implementation : rewritten<Name, Policy, Arguments...> {};

// An implementation with further conditions, for a form of the algorithm that leaves out arguments.
template <class Implementation, class... Conditions>
struct also : Implementation {
  using conditions = std::conjunction<Implementation, Conditions...>;
  static constexpr bool value = conditions::value;
  static constexpr reason blamed = conditions::blamed;
};

// Starts the declaration of `run`.
#define THRUST_EXT_INLINE_MEMBER \
  THRUST_EXT_NO_EXEC_CHECK       \
  THRUST_EXT_HOST_DEVICE static THRUST_EXT_ALWAYS_INLINE

template <class Name, class Policy, class... Arguments>
using is_ours =
    std::conjunction<need<reason::policy, is_served<Policy>>, implementation<Name, Policy, Arguments...>>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
