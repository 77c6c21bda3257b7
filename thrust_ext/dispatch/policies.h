// Maps an execution policy to the system that serves it.
//
// This is an allow-list. A user's own policy, and OMP's, derive from the policies listed here, and must
// keep their meaning. Thrust's policies are only declared, which keeps the order of includes free.
#pragma once

#include <thrust_ext/detail/config.h>

#include <thrust/detail/execution_policy.h>

#include <type_traits>

THRUST_NAMESPACE_BEGIN
namespace detail {
template <typename Allocator, template <typename> class BaseSystem>
struct execute_with_allocator;
}  // namespace detail
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// The system of every policy that is left to stock Thrust.
struct stock_system {};

template <class System>
struct served_by {
  using type = System;
};

// Each system specialises these two: for policies, and for the CRTP bases of policies with an allocator.
template <class Policy>
struct policy_system : served_by<stock_system> {};

template <template <class> class Base>
struct base_system : served_by<stock_system> {};

template <class Allocator, template <class> class Base>
struct policy_system<thrust::detail::execute_with_allocator<Allocator, Base>> : base_system<Base> {};

template <class Policy>
using system_of = typename policy_system<Policy>::type;

template <class Policy>
using is_served = std::negation<std::is_same<system_of<Policy>, stock_system>>;

// Constrains an overload. A condition is looked at only if those before it hold.
template <class... Conditions>
using if_all = std::enable_if_t<std::conjunction_v<Conditions...>, int>;

// How Thrust's algorithms take a policy, and get its own type back.
template <class Policy>
using policy_base = thrust::detail::execution_policy_base<Policy>;

template <class Policy>
THRUST_EXT_HOST_DEVICE Policy& derived(const policy_base<Policy>& policy) {
  return thrust::detail::derived_cast(thrust::detail::strip_const(policy));
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
