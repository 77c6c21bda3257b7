// CUDA's contexts, which its runtime does not show. They come from the driver, without its header or library.
#pragma once

#include <thrust_ext/system/cuda/status.h>
#include <optional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// The driver and the runtime number their errors alike.
template <class... Parameters>
using driver_call = cudaError_t (*)(Parameters...);

template <class... Parameters>
driver_call<Parameters...> driver_function(const char* name) {
  void* function = nullptr;
  // CUDA 12.5 added the first of these, but a program built with it may be loaded with the runtime of 12.0.
#if CUDART_VERSION >= 13000
  const cudaError_t status = cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault);
#else
  const cudaError_t status = cudaGetDriverEntryPoint(name, &function, cudaEnableDefault);
#endif
  cuda::check(status == cudaSuccess && function == nullptr ? cudaErrorSymbolNotFound : status,
              "thrust_ext: failed to find a function of the CUDA driver");
  return reinterpret_cast<driver_call<Parameters...>>(function);
}

struct driver_functions {
  using context = void*;

  driver_call<context*> get_context = driver_function<context*>("cuCtxGetCurrent");
  driver_call<context, unsigned long long*> get_id =
      driver_function<context, unsigned long long*>("cuCtxGetId");
  driver_call<context> push = driver_function<context>("cuCtxPushCurrent");
  driver_call<context*> pop = driver_function<context*>("cuCtxPopCurrent");
  driver_call<int*, int> get_device = driver_function<int*, int>("cuDeviceGet");
  driver_call<int, unsigned*, int*> get_primary_state =
      driver_function<int, unsigned*, int*>("cuDevicePrimaryCtxGetState");
  driver_call<context*, int> retain_primary = driver_function<context*, int>("cuDevicePrimaryCtxRetain");
  driver_call<int> release_primary = driver_function<int>("cuDevicePrimaryCtxRelease");
  driver_call<void*, int, const void*> get_attribute =
      driver_function<void*, int, const void*>("cuPointerGetAttribute");
};

THRUST_EXT_PER_LIBRARY inline const driver_functions& driver() {
  static const driver_functions found;
  return found;
}

// A context dies with all that was made in it, when the device is reset or the program destroys it. Its
// handle may then be used again, but never its ID.
struct context {
  void* handle = nullptr;
  unsigned long long id = 0;  // Zero stands for no context.

  static context current() {
    void* found = nullptr;
    return driver().get_context(&found) == cudaSuccess && found != nullptr ? context{found, id_of(found)}
                                                                           : context{};
  }

  static unsigned long long id_of(void* of) {
    unsigned long long found = 0;
    return driver().get_id(of, &found) == cudaSuccess ? found : 0;
  }

  bool is_alive() const { return id_of(handle) == id; }
};

// The ID of the device's primary context, or 0 if it is not running. Retaining it would start it.
inline unsigned long long running_primary_id(int device) {
  int handle = 0;
  unsigned flags = 0;
  int is_running = 0;
  void* primary = nullptr;
  if (driver().get_device(&handle, device) != cudaSuccess ||
      driver().get_primary_state(handle, &flags, &is_running) != cudaSuccess || is_running == 0 ||
      driver().retain_primary(&primary, handle) != cudaSuccess) {
    return 0;
  }
  const unsigned long long id = context::id_of(primary);
  return driver().release_primary(handle) == cudaSuccess ? id : 0;
}

// Resetting a device ends its primary context. The next one has another ID.
struct primary_context {
  unsigned long long id;
  int device;

  // Null if the thread has no context, or one that the program has made.
  THRUST_EXT_PER_LIBRARY static const primary_context* current() {
    static thread_local primary_context last{0, -1};
    const unsigned long long now = context::current().id;
    if (now == 0) {
      return nullptr;
    }
    if (now != last.id) {
      const int owner = cuda::current_device();
      last = {now, cuda::running_primary_id(owner) == now ? owner : -1};
    }
    return last.device < 0 ? nullptr : &last;
  }
};

// The driver's numbers for what it can tell of an allocation.
enum class allocation_fact : std::uint8_t { context = 1, bytes = 12, pool = 17 };

// Zero if the driver does not know.
template <class T>
T fact_of(const void* address, allocation_fact fact) {
  T value{};
  return driver().get_attribute(static_cast<void*>(&value), static_cast<int>(fact), address) == cudaSuccess
             ? value
             : T{};
}

// Null for memory that came from cudaMalloc.
inline cudaMemPool_t pool_of(const void* address) {
  return cuda::fact_of<cudaMemPool_t>(address, allocation_fact::pool);
}

// Makes a device's primary context current for one scope, and then puts back what the thread had, even if
// that was no context. `cudaSetDevice` would make one on the device that it went back to.
class pushed_context {
 public:
  explicit pushed_context(int device) {
    const char* const failure = "thrust_ext: failed to select a device";
    void* context = nullptr;
    cuda::check(cudaInitDevice(device, 0, 0), failure);  // The runtime then keeps the context alive.
    cuda::check(driver_.get_device(&handle_, device), failure);
    cuda::check(driver_.retain_primary(&context, handle_), failure);
    if (const cudaError_t status = driver_.push(context); status != cudaSuccess) {
      release();
      cuda::check(status, failure);
    }
  }
  pushed_context(const pushed_context&) = delete;
  pushed_context& operator=(const pushed_context&) = delete;

  ~pushed_context() {
    void* popped = nullptr;
    cuda::report(driver_.pop(&popped), "restore the current device");
    release();
  }

 private:
  void release() const { cuda::report(driver_.release_primary(handle_), "release a context"); }

  const driver_functions& driver_ = driver();
  int handle_ = 0;
};

using context_scope = std::optional<pushed_context>;

// Makes a device's primary context current while the result lives, unless it is already.
[[nodiscard]] inline context_scope enter_primary(int device) {
  const primary_context* const now = primary_context::current();
  return now != nullptr && now->device == device ? context_scope() : context_scope(std::in_place, device);
}

// The same, but any context of the device will do.
[[nodiscard]] inline context_scope enter_device(int device) {
  return device == cuda::current_device() ? context_scope() : context_scope(std::in_place, device);
}

// For calls that cannot throw. They work on any device, and report a failure of CUDA's themselves.
[[nodiscard]] inline context_scope try_enter_device(int device) noexcept {
  try {
    return cuda::enter_device(device);
  } catch (...) {
    return std::nullopt;
  }
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
