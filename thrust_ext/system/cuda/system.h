// The CUDA system: its policies, and launching and waiting as stock Thrust does.
#pragma once

#include <thrust_ext/system/cuda/words.h>
#include <thrust_ext/system/policies.h>

#include <thrust/system/cuda/detail/util.h>

#include <climits>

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
namespace cuda {

struct system {
  static constexpr const char* name = "cuda";
};

// Throws thrust::system_error.
inline void check(cudaError_t status, const char* what) {
  if (status != cudaSuccess) {
    thrust::cuda_cub::throw_on_error(status, what);
  }
}

template <class Policy>
cudaStream_t stream_of(Policy& policy) {
  return thrust::cuda_cub::stream(policy);
}

// Waits for the policy's stream, unless the policy is a `par_nosync`.
template <class Policy>
void finish(Policy& policy) {
  thrust::cuda_cub::throw_on_error(thrust::cuda_cub::synchronize_optional(policy),
                                   "thrust_ext: failed to synchronize");
}

// The one kernel. A plan holds the arguments and says what each thread does.
template <class Plan>
__global__ void __launch_bounds__(block_threads) run_plan(const __grid_constant__ Plan plan) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  plan.run(blockIdx.x, threadIdx.x, device_memory{});
}

template <class Plan>
void launch(const Plan& plan, cudaStream_t stream) {
  check(plan.blocks() <= INT_MAX ? cudaSuccess : cudaErrorInvalidConfiguration,
        "thrust_ext: the range is too large for one launch");

  // A dependent launch overlaps its start-up with the kernel before it. Only code compiled for sm_90 or
  // later waits for that kernel, so it is the code's version that counts, not the GPU's.
  int ptx_version = 0;
  check(CUB_NS_QUALIFIER::PtxVersion(ptx_version), "thrust_ext: no kernel can run on the current device");
  cudaLaunchAttribute dependent{};
  dependent.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  dependent.val.programmaticStreamSerializationAllowed = 1;

  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(plan.blocks()));
  config.blockDim = dim3(block_threads);
  config.stream = stream;
  config.attrs = &dependent;
  config.numAttrs = ptx_version >= 900 ? 1 : 0;
  void* arguments[] = {const_cast<Plan*>(&plan)};
  check(cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(&run_plan<Plan>), arguments),
        "thrust_ext: failed to launch a kernel");
}

}  // namespace cuda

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
