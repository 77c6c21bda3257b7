// Finds out whether the program overloads an algorithm, or one that stock builds it on.
//
// Our overloads match the policy exactly, so they would beat a user's that takes one of its bases.
#pragma once

#include <thrust_ext/dispatch/algorithms.h>

#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::probe {

struct decoy_wins {};

// Derives from all that `Policy` does, but is not served: a call with it resolves as it would without us.
template <class Policy>
struct unlisted : Policy {};

// Declares a decoy with the signature of stock's `name` for `base`, whose iterators and so on are A to F.
// It wins the call or ties with stock's, unless a user's overload beats both. So an algorithm needs one
// for each base that stock overloads it on, and for no other.
#define THRUST_EXT_DECLARE_DECOY(base, name, ...)                                                         \
  template <class Policy, class A = void, class B = void, class C = void, class D = void, class E = void, \
            class F = void>                                                                               \
  decoy_wins name(base::execution_policy<Policy>&, __VA_ARGS__)

// For an algorithm that has one form for CUDA, and one for all other systems.
#define THRUST_EXT_DECLARE_DECOYS(name, ...)           \
  THRUST_EXT_DECLARE_DECOY(thrust, name, __VA_ARGS__); \
  THRUST_EXT_DECLARE_DECOY(thrust::cuda_cub, name, __VA_ARGS__)

// For one that has a form for each system.
#define THRUST_EXT_DECLARE_SYSTEM_DECOYS(name, ...)                                \
  THRUST_EXT_DECLARE_DECOYS(name, __VA_ARGS__);                                    \
  THRUST_EXT_DECLARE_DECOY(thrust::system::detail::sequential, name, __VA_ARGS__); \
  THRUST_EXT_DECLARE_DECOY(thrust::system::tbb::detail, name, __VA_ARGS__);        \
  THRUST_EXT_DECLARE_DECOY(thrust::system::omp::detail, name, __VA_ARGS__)

// Defines `no_user_<name><void, Policy, Arguments...>`, after the decoys of `name`.
#define THRUST_EXT_DEFINE_PROBE(name)                                                                     \
  template <class Enable, class Policy, class... Arguments>                                               \
  struct no_user_##name : std::true_type {};                                                              \
  template <class Policy, class... Arguments>                                                             \
  struct no_user_##name<                                                                                  \
      std::enable_if_t<!std::is_same_v<                                                                   \
          decltype(name(std::declval<unlisted<Policy>&>(), std::declval<Arguments&>()...)), decoy_wins>>, \
      Policy, Arguments...> : std::false_type {}

THRUST_EXT_DECLARE_SYSTEM_DECOYS(for_each, A, A, B);
THRUST_EXT_DECLARE_SYSTEM_DECOYS(for_each_n, A, C, B);
THRUST_EXT_DECLARE_DECOYS(generate, A, A, B);
THRUST_EXT_DECLARE_DECOYS(generate_n, A, C, B);
THRUST_EXT_DECLARE_DECOYS(transform, A, A, B, C);
THRUST_EXT_DECLARE_DECOYS(transform, A, A, B, C, D);
THRUST_EXT_DEFINE_PROBE(for_each);
THRUST_EXT_DEFINE_PROBE(for_each_n);
THRUST_EXT_DEFINE_PROBE(generate);
THRUST_EXT_DEFINE_PROBE(generate_n);
THRUST_EXT_DEFINE_PROBE(transform);

// Stands for the functor in which stock wraps `Op`, and leads lookup to the same namespaces.
template <class Op>
struct visitor {
  template <class Element>
  THRUST_EXT_HOST_DEVICE void operator()(Element&& /*element*/) const {}
};

// On the host, stock builds every element-wise algorithm on these two.
template <class Policy, class Iterator, class Op, class Size = std::ptrdiff_t>
using no_user_loop = std::conjunction<no_user_for_each<void, Policy, Iterator, Iterator, visitor<Op>>,
                                      no_user_for_each_n<void, Policy, Iterator, Size, visitor<Op>>>;

template <class Policy, class Output, class Op, class Size>
using no_user_generator = std::conjunction<no_user_generate<void, Policy, Output, Output, Op>,
                                           no_user_generate_n<void, Policy, Output, Size, Op>,
                                           no_user_loop<Policy, Output, Op, Size>>;

template <class Policy, class Output, class Op, class First, class... Others>
using no_user_map = std::conjunction<no_user_transform<void, Policy, First, First, Others..., Output, Op>,
                                     no_user_loop<Policy, Output, Op>>;

}  // namespace detail::probe
THRUST_EXT_NAMESPACE_END
