// Maps an execution policy to the system that serves it, by the base of Thrust's that it derives from.
#pragma once

#include <thrust_ext/detail/config.h>

#include <thrust/detail/execution_policy.h>

#include <type_traits>

// These are only declared, which keeps the order of includes free.
// clang-format off
THRUST_NAMESPACE_BEGIN
namespace system::detail::sequential { template <class> struct execution_policy; }
namespace system::cpp::detail { template <class> struct execution_policy; }
namespace system::tbb::detail { template <class> struct execution_policy; struct tag; }
namespace system::omp::detail { template <class> struct execution_policy; }
namespace cuda_cub { template <class> struct execution_policy; template <class, class> struct cross_system; }
THRUST_NAMESPACE_END
// clang-format on

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// The system of every policy that is left to stock Thrust.
struct stock_system {
  static constexpr const char* name = "stock";
  static constexpr bool is_cuda = false;
  static constexpr bool is_parallel = false;
  static constexpr bool uses_workers = true;
};

// Stock runs a policy that derives from `Base`, and overloads nothing, as `System` does.
template <class System, template <class> class Base>
struct served_by {
  using system = System;
  template <class Derived>
  using stock_base = Base<Derived>;
};

using left_to_stock = served_by<stock_system, thrust::execution_policy>;

// Each system that the file has loaded specialises this.
template <template <class> class Base>
struct base_system : left_to_stock {};

#define THRUST_EXT_SERVE(system, base) \
  template <>                          \
  struct base_system<base> : served_by<system, base> {}

template <class Policy, template <class> class... Bases>
struct first_base_system : left_to_stock {};
template <class Policy, template <class> class Base, template <class> class... Others>
struct first_base_system<Policy, Base, Others...>
    : std::conditional_t<std::is_base_of_v<Base<Policy>, Policy>, base_system<Base>,
                         first_base_system<Policy, Others...>> {};

// A base comes before those that it derives from. A final policy cannot be probed for its overloads.
template <class Policy>
struct policy_system
    : std::conditional_t<
          std::is_final_v<Policy>, left_to_stock,
          first_base_system<
              Policy, thrust::cuda_cub::execution_policy, thrust::system::tbb::detail::execution_policy,
              thrust::system::omp::detail::execution_policy, thrust::system::cpp::detail::execution_policy,
              thrust::system::detail::sequential::execution_policy>> {};

// Thrust copies between the host and the device with this CUDA policy.
template <class From, class To>
struct policy_system<thrust::cuda_cub::cross_system<From, To>> : left_to_stock {};

template <class Policy>
using system_of = typename policy_system<Policy>::system;

template <class Policy>
inline constexpr bool is_served = !std::is_same_v<system_of<Policy>, stock_system>;

// How Thrust's algorithms take a policy, and get its own type back.
template <class Policy>
using policy_base = thrust::detail::execution_policy_base<Policy>;

template <class Policy>
THRUST_EXT_HOST_DEVICE Policy& derived(const policy_base<Policy>& policy) {
  return thrust::detail::derived_cast(thrust::detail::strip_const(policy));
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
