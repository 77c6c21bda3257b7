// The memory that we hold between calls, in each device's primary context. Other contexts get none, because
// the program may destroy them at any time.
#pragma once

#include <thrust_ext/system/cuda/device_scope.h>
#include <thrust_ext/system/cuda/held_bound.h>
#include <thrust_ext/system/cuda/result_pages.h>
#include <thrust_ext/system/cuda/scratch_pool.h>

#include <mutex>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

class held_memory {
 public:
  // Null where nothing may be held.
  static held_memory* current();

  // The driver maps a block for the first small allocation, and unmaps it after the last. While one byte
  // stays, cudaMalloc and cudaFree take a few microseconds in place of a hundred.
  void keep_byte() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!std::exchange(has_tried_byte_, true) && !is_under_sanitizer()) {
      static_cast<void>(cuda::succeeded(cudaMalloc(&byte_, 1)));
    }
  }

  bool keeps_byte() const { return byte_ != nullptr; }

  void* lend_buffer(size_t bytes, lending way) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return is_under_sanitizer() ? nullptr : pool_.lend(bytes, way, max_held_bytes);
  }

  std::unique_ptr<result_page> borrow_page() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return pages_.borrow();
  }

  void return_page(std::unique_ptr<result_page> page) {
    const std::lock_guard<std::mutex> lock(mutex_);
    pages_.take_back(std::move(page));
    if (is_under_sanitizer()) {
      pages_.release(true);
    }
  }

 private:
  friend void release_held_memory();

  held_memory(int device, held_memory* next) : device_(device), next_(next) {}

  void release(bool has_context) {
    if (has_context && byte_ != nullptr) {
      cuda::report(cudaFree(byte_), "free the kept byte");
    }
    byte_ = nullptr;
    has_tried_byte_ = false;
    pool_.release(has_context);
    pages_.release(has_context);
  }

  int device_;
  held_memory* next_;
  unsigned long long context_id_ = 0;
  std::mutex mutex_;
  bool has_tried_byte_ = false;
  void* byte_ = nullptr;
  scratch_pool pool_;
  result_pages pages_;
};

// The libraries of a process share what is held, and the last one to be unloaded releases it.
struct held_list {
  std::mutex mutex;
  held_memory* first = nullptr;
  unsigned libraries = 0;
};
THRUST_EXT_PER_PROCESS held_list all_held_memory;

enum class library_state : std::uint8_t { holds_nothing, holds_memory, is_exiting };
THRUST_EXT_PER_LIBRARY inline library_state this_library = library_state::holds_nothing;

THRUST_EXT_PER_LIBRARY inline held_memory* held_memory::current() {
  const primary_context* const now =
      scratch_setting().value_or(1) == 0 ? nullptr : primary_context::current();
  if (now == nullptr) {
    return nullptr;
  }
  const std::lock_guard<std::mutex> lock(all_held_memory.mutex);
  // Nothing is released at exit, which would then have to wait for every kernel. An `atexit` function runs
  // before the one below at exit, and after it when the library is unloaded.
  if (this_library == library_state::holds_nothing) {
    if (std::atexit([] { this_library = library_state::is_exiting; }) != 0) {
      return nullptr;
    }
    this_library = library_state::holds_memory;
    ++all_held_memory.libraries;
  }
  held_memory* held = all_held_memory.first;
  while (held != nullptr && held->device_ != now->device) {
    held = held->next_;
  }
  if (held == nullptr) {
    held = all_held_memory.first = new held_memory(now->device, all_held_memory.first);
  }
  if (std::exchange(held->context_id_, now->id) != now->id) {
    held->release(false);
  }
  return held;
}

THRUST_EXT_PER_LIBRARY __attribute__((destructor)) inline void release_held_memory() {
  if (std::exchange(this_library, library_state::is_exiting) != library_state::holds_memory) {
    return;
  }
  const std::lock_guard<std::mutex> lock(all_held_memory.mutex);
  for (--all_held_memory.libraries; all_held_memory.libraries == 0 && all_held_memory.first != nullptr;) {
    const std::unique_ptr<held_memory> held(
        std::exchange(all_held_memory.first, all_held_memory.first->next_));
    held->release(cuda::running_primary_id(held->device_) == held->context_id_);
  }
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
