// Reaches the CUDA driver through the runtime.
#pragma once

#include <thrust_ext/system/cuda/launch.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// The runtime knows neither contexts nor whether an allocation is still the one that it was. These are the
// driver's functions, without its header or its library.
template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  const cudaError_t status = cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault);
#else
  const cudaError_t status = cudaGetDriverEntryPoint(name, &function, cudaEnableDefault);
#endif
  cuda::check(status == cudaSuccess && function == nullptr ? cudaErrorSymbolNotFound : status,
              "thrust_ext: failed to find a function of the CUDA driver");
  return reinterpret_cast<Function*>(function);
}

inline void* current_context() {
  static auto* const get = cuda::driver_function<int(void**)>("cuCtxGetCurrent");
  void* context = nullptr;
  return get(&context) == 0 ? context : nullptr;
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
