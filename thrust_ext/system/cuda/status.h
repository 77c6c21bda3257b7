// The CUDA system: checking its statuses, and waiting as stock Thrust does.
#pragma once

#include <thrust/system/cuda/config.h>
#include <thrust/system/cuda/detail/util.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>
#include <thrust_ext/detail/verdict.h>
#include <thrust_ext/system/cuda/words.h>
#include <cstdio>
#include <string>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Each of these primitives has a folder of its own.
template <class T>
struct fills;
template <class Call>
struct maps;
template <class Call>
struct folds;

struct system {
  template <class T>
  using fills = cuda::fills<T>;
  template <class Call>
  using maps = cuda::maps<Call>;
  template <class Call>
  using folds = cuda::folds<Call>;
  static constexpr const char* name = "cuda";
  static constexpr bool is_cuda = true;
  static constexpr bool is_parallel = true;
  static constexpr bool uses_workers = false;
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

// Runs a step that may throw, where nothing may.
template <class Step>
void report_failure(const char* action, const Step& step) noexcept {
  try {
    step();
  } catch (const thrust::system_error& error) {
    cuda::report(static_cast<cudaError_t>(error.code().value()), action);
  } catch (...) {
    cuda::report(cudaErrorUnknown, action);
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

// Our kernels fetch further ahead than stock's, which costs page faults in any other memory.
template <class... In>
bool are_in_device_memory(const In&... in) {
  bool all = true;
  (detail::for_each_run(in, [&](auto each) { all = all && cuda::is_in_device_memory(each.first); }), ...);
  return all;
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
