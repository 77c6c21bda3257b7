// Thrust's policies for TBB.
#pragma once

#include <thrust_ext/dispatch/stock_policy.h>
#include <thrust_ext/system/tbb/arena.h>

THRUST_NAMESPACE_BEGIN
namespace system::tbb::detail {
struct tag;
struct par_t;
template <typename>
struct execution_policy;
}  // namespace system::tbb::detail
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// clang-format off
template <> struct policy_system<thrust::system::tbb::detail::tag> : served_by<tbb::system> {};
template <> struct policy_system<thrust::system::tbb::detail::par_t> : served_by<tbb::system> {};
template <> struct base_system<thrust::system::tbb::detail::execution_policy> : served_by<tbb::system> {};

template <class Derived> struct stock_base<tbb::system, Derived> { using type = thrust::system::tbb::detail::execution_policy<Derived>; };
// clang-format on

}  // namespace detail
THRUST_EXT_NAMESPACE_END
