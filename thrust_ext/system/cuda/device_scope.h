// Works on another device for a while.
#pragma once

#include <thrust_ext/system/cuda/driver.h>

#include <new>
#include <optional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Makes a device's primary context current for one scope, and then puts back what the thread had, even if
// that was no context. `cudaSetDevice` would make one on the device that it went back to.
class pushed_context {
 public:
  explicit pushed_context(int device) {
    const char* const failure = "thrust_ext: failed to select a device";
    void* context = nullptr;
    cuda::check(cudaInitDevice(device, 0, 0), failure);  // The runtime then keeps the context alive.
    cuda::check(as_status(driver_.get(&handle_, device)), failure);
    cuda::check(as_status(driver_.retain(&context, handle_)), failure);
    if (const int status = driver_.push(context); status != 0) {
      release();
      cuda::check(as_status(status), failure);
    }
  }
  pushed_context(const pushed_context&) = delete;
  pushed_context& operator=(const pushed_context&) = delete;

  ~pushed_context() {
    void* popped = nullptr;
    cuda::report(as_status(driver_.pop(&popped)), "restore the current device");
    release();
  }

 private:
  // The driver and the runtime number their errors alike.
  static cudaError_t as_status(int result) { return static_cast<cudaError_t>(result); }

  void release() const { cuda::report(as_status(driver_.release(handle_)), "release a context"); }

  struct functions {
    int (*get)(int*, int) = cuda::driver_function<int(int*, int)>("cuDeviceGet");
    int (*retain)(void**, int) = cuda::driver_function<int(void**, int)>("cuDevicePrimaryCtxRetain");
    int (*release)(int) = cuda::driver_function<int(int)>("cuDevicePrimaryCtxRelease");
    int (*push)(void*) = cuda::driver_function<int(void*)>("cuCtxPushCurrent");
    int (*pop)(void**) = cuda::driver_function<int(void**)>("cuCtxPopCurrent");
  };

  static const functions& loaded() {
    static const functions found;
    return found;
  }

  const functions& driver_ = loaded();
  int handle_ = 0;
};

// Makes `device` current for one scope.
class device_scope {
 public:
  explicit device_scope(int device) { enter(device); }

  // For calls that cannot throw. They work on any device, and report a failure of CUDA's themselves.
  device_scope(int device, std::nothrow_t /*tag*/) noexcept {
    try {
      enter(device);
    } catch (...) {
      pushed_.reset();
    }
  }

 private:
  void enter(int device) {
    if (device != cuda::current_device()) {
      pushed_.emplace(device);
    }
  }

  std::optional<pushed_context> pushed_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
