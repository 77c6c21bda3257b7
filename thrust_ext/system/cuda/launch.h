// The CUDA system: its policies, and launching and waiting as stock Thrust does.
#pragma once

#include <thrust_ext/system/cuda/words.h>

#include <thrust/system/cuda/detail/util.h>

#include <climits>
#include <cstdio>
#include <string>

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

// For destructors, which cannot throw. At exit, the runtime may have released everything already.
inline void report(cudaError_t status, const char* action) {
  if (status != cudaSuccess && status != cudaErrorCudartUnloading) {
    std::fprintf(stderr, "thrust_ext: failed to %s: %s\n", action, cudaGetErrorString(status));
  }
}

// Whether a call that may fail did not. CUDA's last error is left clear.
inline bool succeeded(cudaError_t status) {
  return status == cudaSuccess || (static_cast<void>(cudaGetLastError()), false);
}

inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus capture{};
  cuda::check(cudaStreamIsCapturing(stream, &capture), "thrust_ext: failed to query the stream");
  return capture != cudaStreamCaptureStatusNone;
}

// While this lives, the thread may make calls that would otherwise ruin a capture of some other stream.
class beside_captures {
 public:
  beside_captures() { exchange(); }
  beside_captures(const beside_captures&) = delete;
  beside_captures& operator=(const beside_captures&) = delete;
  ~beside_captures() { exchange(); }

 private:
  // It fails only where CUDA is broken, and the call that it guards then says so.
  void exchange() { static_cast<void>(cuda::succeeded(cudaThreadExchangeStreamCaptureMode(&mode_))); }

  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

inline int current_device() {
  int device = 0;
  cuda::check(cudaGetDevice(&device), "thrust_ext: failed to query the current device");
  return device;
}

inline bool is_in_device_memory(const volatile void* address) {
  cudaPointerAttributes memory{};
  cuda::check(cudaPointerGetAttributes(&memory, const_cast<const void*>(address)),
              "thrust_ext: failed to query a range's memory");
  return memory.type == cudaMemoryTypeDevice && memory.device == current_device();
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

template <class Policy>
void finish_empty_fill(system /*system*/, [[maybe_unused]] Policy& policy) {
  if constexpr (empty_fill_synchronizes) {
    cuda::finish(policy);
  }
}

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

  __device__ bool most_lanes(bool holds) const {
    return static_cast<unsigned>(__popc(__ballot_sync(~0U, holds))) > warp_threads / 2;
  }

  __device__ void await_lanes() const { __syncwarp(); }

  // Copies a word to shared memory, where the GPU can without holding a register meanwhile.
  __device__ void start_fetch(byte* to, const byte* from) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16;"
                 :
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(to))),
                   "l"(__cvta_generic_to_global(from))
                 : "memory");
#else
    store(to, load<word<max_word_bytes>>(from));
#endif
  }

  __device__ void await_fetches() const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" : : : "memory");
#endif
  }

  template <class Step>
  __device__ void after_block_barrier(const Step& step) const {
    __syncthreads();
    step();
  }
};

// The one kernel. A plan holds the arguments and says what each thread does. A functor travels beside
// it, because a call may change the functor and must not change a grid constant.
template <class Plan, class... Op>
__global__ void __launch_bounds__(block_threads)
    run_plan(const THRUST_EXT_GRID_CONSTANT Plan plan, Op... op) {
#if THRUST_EXT_HAS_DEPENDENT_LAUNCH && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  plan.run(blockIdx.x, threadIdx.x, device_memory{}, op...);
}

// The version of the code that the current device runs. Like stock's first query, this throws and clears an
// error that the program left unread, so every call that reaches the device makes it.
inline int checked_ptx_version() {
  const cudaError_t earlier = cudaPeekAtLastError();
  int version = 0;
  if (const cudaError_t status = CUB_NS_QUALIFIER::PtxVersion(version); status != cudaSuccess) {
    const std::string cause =
        earlier == cudaSuccess ? "no kernel can run on the current device"
                               : std::string("an earlier CUDA call failed with ") + cudaGetErrorName(earlier);
    cuda::check(status, ("thrust_ext: " + cause).c_str());
  }
  return version;
}

// A dependent launch shows in the edges of a captured graph. A plan sets this if stock's launch is one too.
template <class Plan>
inline constexpr bool is_dependent_in_graphs = false;

template <class Plan, class... Op>
void launch(const Plan& plan, cudaStream_t stream, Op&... op) {
  cuda::check(plan.blocks() <= INT_MAX ? cudaSuccess : cudaErrorInvalidConfiguration,
              "thrust_ext: the range is too large for one launch");

  // A dependent launch overlaps its start-up with the kernel before it. Only code compiled for sm_90 or
  // later waits for that kernel, so it is the code's version that counts, not the GPU's.
  const int ptx_version = checked_ptx_version();
  const bool is_dependent = THRUST_EXT_HAS_DEPENDENT_LAUNCH && ptx_version >= 900 &&
                            (is_dependent_in_graphs<Plan> || !cuda::is_capturing(stream));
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
  cuda::check(cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(&run_plan<Plan, Op...>), arguments),
              "thrust_ext: failed to launch a kernel");
}

}  // namespace cuda

}  // namespace detail
THRUST_EXT_NAMESPACE_END
