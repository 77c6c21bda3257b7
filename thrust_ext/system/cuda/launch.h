// The kernels, how they are launched, and what their threads do together.
#pragma once

#include <thrust_ext/system/cuda/status.h>
#include <climits>
#include <cub/block/block_reduce.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// What the threads of a warp or a block do together. Plans take these as arguments, so that tests can stand
// in.
struct device_memory : plain_memory {
  __device__ void prefetch(const void* address) const { asm volatile("prefetch.L2 [%0];" : : "l"(address)); }

  // The block's shared memory.
  template <size_t Bytes>
  __device__ byte* shared() const {
    __shared__ word<max_word_bytes> words[ceil_div(Bytes, max_word_bytes)];
    return reinterpret_cast<byte*>(words);
  }

  // Every lane of the warp does `step(lane)`, and then sees what the others did.
  template <class Step>
  __device__ void each_lane(unsigned thread, const Step& step) const {
    step(thread % warp_threads);
    __syncwarp();
  }

  __device__ void await_lanes() const { __syncwarp(); }

  template <class Step>
  __device__ void after_block_barrier(const Step& step) const {
    __syncthreads();
    step();
  }
};

struct device_block {
  // Combines `work(thread)` of the first `threads`. Only thread 0 gets the result.
  template <class Combine, class Work>
  __device__ static auto combine(unsigned thread, unsigned threads, const Combine& combiner,
                                 const Work& work) {
    using reducer = CUB_NS_QUALIFIER::BlockReduce<decltype(work(thread)), block_threads>;
    __shared__ typename reducer::TempStorage storage;
    return reducer(storage).Reduce(work(thread), combiner, static_cast<int>(threads));
  }

  // Returns whether this block is the last to finish. That block can read every other block's result.
  __device__ static bool ends_last(unsigned thread, unsigned& ended_blocks, unsigned blocks) {
    bool is_last = false;
    if (thread == 0) {
      __threadfence();
      is_last = ::atomicInc(&ended_blocks, blocks - 1) == blocks - 1;  // The last wraps it to zero.
      __threadfence();
    }
    return any(is_last);
  }

  __device__ static bool any(bool condition) { return __syncthreads_or(condition ? 1 : 0) != 0; }
  __device__ static unsigned read(const volatile unsigned& shared) { return shared; }
  __device__ static void raise(unsigned& shared, unsigned value) { ::atomicMax(&shared, value); }
};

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
THRUST_EXT_KERNEL(transform); THRUST_EXT_KERNEL(transform_view); THRUST_EXT_KERNEL(generate);
THRUST_EXT_KERNEL(search); THRUST_EXT_KERNEL(sum); THRUST_EXT_KERNEL(extremes); THRUST_EXT_KERNEL(result);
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
