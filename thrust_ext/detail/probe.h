// Finds out whether the program overloads a function of Thrust's.
//
// Our overloads match the policy exactly, so they would beat a user's that takes one of the policy's bases. A
// probe makes the call without them. A decoy with the parameters of stock's overload then wins the call, or
// ties with stock's. Only if the user has a better overload does the call have another type.
#pragma once

#include <thrust/detail/pointer.h>
#include <thrust_ext/detail/config.h>
#include <cstddef>
#include <type_traits>
#include <utility>

// clang-format off
THRUST_NAMESPACE_BEGIN
namespace system::detail::sequential { template <class> struct execution_policy; }
namespace detail { template <typename, typename> class temporary_array; }  // Its header would load our algorithms.
namespace cuda_cub { template <class> struct execution_policy; }
THRUST_NAMESPACE_END
// clang-format on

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

THRUST_EXT_DECOY(thrust, return_temporary_buffer, A, std::ptrdiff_t)
THRUST_EXT_DECOY(thrust, return_temporary_buffer, A)
THRUST_EXT_PROBE(return_temporary_buffer)
THRUST_EXT_DECOY(thrust::cuda_cub, malloc, std::size_t)
THRUST_EXT_DECOY(thrust::system::detail::sequential, malloc, std::size_t)
THRUST_EXT_PROBE(malloc)
THRUST_EXT_DECOY(thrust::cuda_cub, free, A)
THRUST_EXT_DECOY(thrust::system::detail::sequential, free, A)
THRUST_EXT_PROBE(free)

// Its element type is an explicit argument, which the macros cannot say.
template <class T, class Policy>
decoy_wins get_temporary_buffer(thrust::execution_policy<Policy>&, std::ptrdiff_t);

template <class Policy, class T, class = void>
inline constexpr bool overloads_get_temporary_buffer = false;

template <class Policy, class T>
inline constexpr bool overloads_get_temporary_buffer<
    Policy, T,
    std::enable_if_t<!std::is_same_v<decltype(get_temporary_buffer<T>(std::declval<unlisted<Policy>&>(),
                                                                      std::ptrdiff_t{})),
                                     decoy_wins>>> = true;

// Whether a policy has its own source of temporary memory. Thrust's own overloads count too: those for an
// allocator, and from CCCL 3.0 on those for `par_nosync`.
template <class Policy, class T>
inline constexpr bool has_own_memory =
    overloads_get_temporary_buffer<Policy, T> || overloads_malloc<void, Policy, std::size_t> ||
    overloads_return_temporary_buffer<void, Policy, thrust::pointer<T, Policy>, std::ptrdiff_t> ||
    overloads_return_temporary_buffer<void, Policy, thrust::pointer<T, Policy>> ||
    overloads_free<void, Policy, thrust::pointer<T, Policy>>;

}  // namespace detail::probe
THRUST_EXT_NAMESPACE_END
