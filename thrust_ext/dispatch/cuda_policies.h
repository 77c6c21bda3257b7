// Thrust's policies for CUDA.
#pragma once

#include <thrust_ext/dispatch/stock_policy.h>
#include <thrust_ext/system/cuda/launch.h>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {
struct par_t;
struct par_nosync_t;
struct execute_on_stream;
struct execute_on_stream_nosync;
template <class>
struct execute_on_stream_base;
template <class>
struct execute_on_stream_nosync_base;
}  // namespace cuda_cub
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// clang-format off
template <> struct policy_system<thrust::cuda_cub::tag> : served_by<cuda::system> {};
template <> struct policy_system<thrust::cuda_cub::par_t> : served_by<cuda::system> {};
template <> struct policy_system<thrust::cuda_cub::par_nosync_t> : served_by<cuda::system> {};
template <> struct policy_system<thrust::cuda_cub::execute_on_stream> : served_by<cuda::system> {};
template <> struct policy_system<thrust::cuda_cub::execute_on_stream_nosync> : served_by<cuda::system> {};
template <> struct base_system<thrust::cuda_cub::execution_policy> : served_by<cuda::system> {};
template <> struct base_system<thrust::cuda_cub::execute_on_stream_base> : served_by<cuda::system> {};
template <> struct base_system<thrust::cuda_cub::execute_on_stream_nosync_base> : served_by<cuda::system> {};

template <class Derived> struct stock_base<cuda::system, Derived> { using type = thrust::cuda_cub::execution_policy<Derived>; };
// clang-format on

namespace wrapped {

THRUST_EXT_NO_EXEC_CHECK
template <class Policy>
THRUST_EXT_HOST_DEVICE cudaStream_t get_stream(stock_policy<Policy>& stock) {
  return thrust::cuda_cub::stream(stock.policy);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy>
THRUST_EXT_HOST_DEVICE bool must_perform_optional_stream_synchronization(stock_policy<Policy>& stock) {
  return thrust::cuda_cub::must_perform_optional_synchronization(stock.policy);
}

}  // namespace wrapped

}  // namespace detail
THRUST_EXT_NAMESPACE_END
