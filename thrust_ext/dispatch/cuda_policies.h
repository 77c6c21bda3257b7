// Thrust's policies for CUDA.
#pragma once

#include <thrust_ext/dispatch/policies.h>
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
// clang-format on

}  // namespace detail
THRUST_EXT_NAMESPACE_END
