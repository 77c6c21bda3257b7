// Contexts, which CUDA's runtime does not show. They come from the driver, without its header or its library.
#pragma once

#include <thrust_ext/system/cuda/status.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
  // CUDA 12.5 added the first of these, but a program built with it may be loaded with the runtime of 12.0.
#if CUDART_VERSION >= 13000
  const cudaError_t status = cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault);
#else
  const cudaError_t status = cudaGetDriverEntryPoint(name, &function, cudaEnableDefault);
#endif
  cuda::check(status == cudaSuccess && function == nullptr ? cudaErrorSymbolNotFound : status,
              "thrust_ext: failed to find a function of the CUDA driver");
  return reinterpret_cast<Function*>(function);
}

// A context dies with all that was made in it, when the device is reset or the program destroys it. Its
// handle may then be used again, but never its ID.
struct context {
  void* handle = nullptr;
  unsigned long long id = 0;  // Zero stands for no context.

  static context current() {
    static auto* const get = cuda::driver_function<int(void**)>("cuCtxGetCurrent");
    void* found = nullptr;
    return get(&found) == 0 && found != nullptr ? context{found, id_of(found)} : context{};
  }

  bool is_alive() const { return id_of(handle) == id; }

 private:
  static unsigned long long id_of(void* of) {
    static auto* const get = cuda::driver_function<int(void*, unsigned long long*)>("cuCtxGetId");
    unsigned long long found = 0;
    return get(of, &found) == 0 ? found : 0;
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
