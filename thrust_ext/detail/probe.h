// Finds out whether the program overloads a function of Thrust's.
//
// Our overloads match the policy exactly, so they would beat a user's that takes one of the policy's bases. A
// probe makes the call without them. A decoy with the parameters of stock's overload then wins the call, or
// ties with stock's. Only if the user has a better overload does the call have another type.
#pragma once

#include <thrust_ext/detail/config.h>
#include <type_traits>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::probe {

struct decoy_wins {};

// It has the bases of `Policy`, but our own overloads refuse it.
template <class Policy>
struct unlisted : Policy {};

// The letters A to G stand for the types of the arguments.
#define THRUST_EXT_DECOY(system, name, ...)                                                               \
  template <class Policy, class A = void, class B = void, class C = void, class D = void, class E = void, \
            class F = void, class G = void>                                                               \
  decoy_wins name(system::execution_policy<Policy>&, __VA_ARGS__);

// Defines `overloads_<name><void, Policy, Arguments...>`. It must follow the decoys of `name`.
#define THRUST_EXT_PROBE(name)                                                                            \
  template <class Enable, class Policy, class... Arguments>                                               \
  inline constexpr bool overloads_##name = false;                                                         \
  template <class Policy, class... Arguments>                                                             \
  inline constexpr bool overloads_##name<                                                                 \
      std::enable_if_t<!std::is_same_v<                                                                   \
          decltype(name(std::declval<unlisted<Policy>&>(), std::declval<Arguments&>()...)), decoy_wins>>, \
      Policy, Arguments...> = true;

}  // namespace detail::probe
THRUST_EXT_NAMESPACE_END
