// The kernels, and how they are launched.
#pragma once

#include <thrust_ext/system/cuda/device_threads.h>
#include <thrust_ext/system/cuda/status.h>
#include <climits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

__device__ inline void await_earlier_kernel() {
#if THRUST_EXT_HAS_DEPENDENT_LAUNCH && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

// The kernels differ only in the name that a profiler shows. A plan holds the arguments and says what each
// thread does. A functor travels beside it, because a call may change the functor and must not change a grid
// constant.
#define THRUST_EXT_KERNEL(job)                                               \
  template <class Plan, class... Op>                                         \
  __global__ void __launch_bounds__(block_threads)                           \
      thrust_ext_##job(const THRUST_EXT_GRID_CONSTANT Plan plan, Op... op) { \
    cuda::await_earlier_kernel();                                            \
    plan.run(blockIdx.x, threadIdx.x, device_memory{}, op...);               \
  }                                                                          \
  struct job##_kernel {                                                      \
    template <class Plan, class... Op>                                       \
    static const void* address() {                                           \
      return reinterpret_cast<const void*>(&thrust_ext_##job<Plan, Op...>);  \
    }                                                                        \
  }

// clang-format off
THRUST_EXT_KERNEL(fill); THRUST_EXT_KERNEL(fill_view); THRUST_EXT_KERNEL(fill_batch);
THRUST_EXT_KERNEL(generate); THRUST_EXT_KERNEL(transform); THRUST_EXT_KERNEL(transform_if);
THRUST_EXT_KERNEL(transform_view); THRUST_EXT_KERNEL(for_each); THRUST_EXT_KERNEL(gather);
THRUST_EXT_KERNEL(swap); THRUST_EXT_KERNEL(search); THRUST_EXT_KERNEL(sum); THRUST_EXT_KERNEL(extremes);
THRUST_EXT_KERNEL(reduce_segments);
// clang-format on
#undef THRUST_EXT_KERNEL

template <class Kernel, class Plan, class... Op>
void launch(const Plan& plan, cudaStream_t stream, Op&... op) {
  cuda::check(plan.blocks() <= INT_MAX ? cudaSuccess : cudaErrorInvalidConfiguration,
              "thrust_ext: the range is too large for one launch");

  // A dependent launch overlaps its start-up with the kernel before it. Only code compiled for sm_90 or
  // later waits for that kernel, so it is the code's version that counts, not the GPU's. It shows in the
  // edges of a captured graph, where only stock's fills are sure to have it too.
  const int ptx_version = checked_ptx_version();
  const bool is_dependent = THRUST_EXT_HAS_DEPENDENT_LAUNCH && ptx_version >= 900 &&
                            (std::is_same_v<Kernel, fill_kernel> || !cuda::is_capturing(stream));
  cudaLaunchAttribute dependent{};
  dependent.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  dependent.val.programmaticStreamSerializationAllowed = 1;

  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(plan.blocks()));
  config.blockDim = dim3(block_threads);
  config.stream = stream;
  config.attrs = &dependent;
  config.numAttrs = is_dependent ? 1 : 0;
  void* arguments[] = {const_cast<Plan*>(&plan), __builtin_addressof(op)...};
  cuda::check(cudaLaunchKernelExC(&config, Kernel::template address<Plan, Op...>(), arguments),
              "thrust_ext: failed to launch a kernel");
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
