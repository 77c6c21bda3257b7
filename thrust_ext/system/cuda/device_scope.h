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

// Makes a device's primary context current for one scope, unless it is already.
class primary_scope {
 public:
  explicit primary_scope(int device) {
    if (const primary_context* const now = primary_context::current();
        now == nullptr || now->device != device) {
      pushed_.emplace(device);
    }
  }

 private:
  std::optional<pushed_context> pushed_;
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
