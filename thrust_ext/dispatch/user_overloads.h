// Finds out whether the program overloads an algorithm for one of Thrust's own policies.
//
// Our overloads match the policy exactly, so they would beat a user's that takes one of its bases.
#pragma once

#include <thrust_ext/dispatch/policies.h>

#include <utility>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {
template <class>
struct execution_policy;
}  // namespace cuda_cub
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::probe {

struct decoy_wins {};

// Derives from all that `Policy` does, but is not on our list: a call with it resolves as it would without
// us.
template <class Policy>
struct unlisted : Policy {};

}  // namespace detail::probe
THRUST_EXT_NAMESPACE_END

// Declares decoys with the signatures of stock's `name`, whose iterators and so on are A, B, C and D. On
// the host a decoy wins the call, and on CUDA it ties with stock, unless a user's overload beats both.
#define THRUST_EXT_DECLARE_DECOYS(name, ...)                                \
  template <class Policy, class A, class B, class C = void, class D = void> \
  decoy_wins name(thrust::execution_policy<Policy>&, __VA_ARGS__);          \
  template <class Policy, class A, class B, class C = void, class D = void> \
  decoy_wins name(thrust::cuda_cub::execution_policy<Policy>&, __VA_ARGS__)

// Defines `no_user_<name><void, Policy, Arguments...>`, after the decoys of `name`.
#define THRUST_EXT_DEFINE_PROBE(name)                                                                     \
  template <class Enable, class Policy, class... Arguments>                                               \
  struct no_user_##name : std::true_type {};                                                              \
  template <class Policy, class... Arguments>                                                             \
  struct no_user_##name<                                                                                  \
      std::enable_if_t<!std::is_same_v<                                                                   \
          decltype(name(std::declval<unlisted<Policy>&>(), std::declval<Arguments&>()...)), decoy_wins>>, \
      Policy, Arguments...> : std::false_type {}
