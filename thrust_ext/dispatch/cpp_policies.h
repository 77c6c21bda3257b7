// Thrust's policies for the sequential system.
#pragma once

#include <thrust_ext/dispatch/stock_policy.h>
#include <thrust_ext/system/cpp/sequential.h>

THRUST_NAMESPACE_BEGIN
namespace detail {
struct seq_t;
}  // namespace detail
namespace system::detail::sequential {
template <typename>
struct execution_policy;
}  // namespace system::detail::sequential
namespace system::cpp::detail {
struct tag;
struct par_t;
template <typename>
struct execution_policy;
}  // namespace system::cpp::detail
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// clang-format off
template <> struct policy_system<thrust::detail::seq_t> : served_by<cpp::seq_system> {};
template <> struct base_system<thrust::system::detail::sequential::execution_policy> : served_by<cpp::seq_system> {};
template <> struct policy_system<thrust::system::cpp::detail::tag> : served_by<cpp::system> {};
template <> struct policy_system<thrust::system::cpp::detail::par_t> : served_by<cpp::system> {};
template <> struct base_system<thrust::system::cpp::detail::execution_policy> : served_by<cpp::system> {};

template <class Derived> struct stock_base<cpp::seq_system, Derived> { using type = thrust::system::detail::sequential::execution_policy<Derived>; };
template <class Derived> struct stock_base<cpp::system, Derived> { using type = thrust::system::cpp::detail::execution_policy<Derived>; };
template <class Derived> struct stock_base<cpp::opt_in_system, Derived> : stock_base<cpp::system, Derived> {};
// clang-format on

}  // namespace detail
THRUST_EXT_NAMESPACE_END
