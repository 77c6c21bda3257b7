// The memory that we hold between calls, in each device's primary context. Other contexts get none, because
// the program may destroy them at any time.
#pragma once

#include <thrust_ext/report/switches.h>
#include <thrust_ext/system/cuda/contexts.h>
#include <thrust_ext/system/cuda/memory/pinned.h>
#include <thrust_ext/system/cuda/memory/pool.h>
#include <memory>
#include <mutex>
#include <optional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Empty where the default holds.
inline std::optional<size_t> scratch_bytes_from(const char* setting) {
  if (detail::means_no(setting)) {
    return 0;
  }
  if (detail::is_blank(setting)) {
    return std::nullopt;
  }
  constexpr unsigned long long max_number = 9'999'999;
  char* unit = nullptr;
  const unsigned long long number = std::strtoull(setting, &unit, 10);
  if (unit != setting && number <= max_number && detail::is_one_of(unit, "|m|mb|mib|g|gb|gib|")) {
    return static_cast<size_t>(number) << (detail::is_one_of(unit, "g|gb|gib|") ? 30U : 20U);
  }
  detail::warn_of_setting("THRUST_EXT_SCRATCH_MIB", setting, "a whole number of MiB");
  return std::nullopt;
}

THRUST_EXT_PER_LIBRARY inline const std::optional<size_t>& scratch_setting() {
  static const std::optional<size_t> bytes = scratch_bytes_from(detail::setting_of("THRUST_EXT_SCRATCH_MIB"));
  return bytes;
}

inline size_t max_held_bytes() {
  size_t free_bytes = 0;
  size_t device_bytes = 0;
  const bool is_known = cuda::succeeded(cudaMemGetInfo(&free_bytes, &device_bytes));
  return is_known
             ? smaller(device_bytes, scratch_setting().value_or(device_bytes / device_bytes_per_held_byte))
             : 0;
}

// compute-sanitizer calls memory a leak if it is still allocated at a reset, and nothing warns us of one.
// It also counts the refusal of a full pool as an error.
THRUST_EXT_PER_LIBRARY inline bool is_under_sanitizer() {
  static const bool is_set = *detail::setting_of("NV_SANITIZER_INJECTION_PORT_BASE") != '\0';
  return is_set;
}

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
    return is_under_sanitizer() ? nullptr : pool_.lend(bytes, way, [this] { return most_bytes(); });
  }

  // The pool and a scope's kept blocks share one bound.
  size_t room_for_kept_blocks() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return is_under_sanitizer() ? 0 : most_bytes() - smaller(most_bytes(), pool_.reserved_bytes());
  }

  std::unique_ptr<result_slot> borrow_slot() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return slots_.borrow();
  }

  void return_slot(std::unique_ptr<result_slot> slot) {
    const std::lock_guard<std::mutex> lock(mutex_);
    slots_.take_back(std::move(slot));
    if (is_under_sanitizer()) {
      slots_.release(true);
    }
  }

  byte* borrow_staging(size_t copied_bytes) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return staging_.borrow(copied_bytes);
  }

  void return_staging() {
    const std::lock_guard<std::mutex> lock(mutex_);
    is_under_sanitizer() ? staging_.release(true) : staging_.take_back();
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
    slots_.release(has_context);
    staging_.release(has_context);
  }

  // Asking for the device's size is slow.
  size_t most_bytes() { return most_bytes_ = most_bytes_ != 0 ? most_bytes_ : max_held_bytes(); }

  int device_;
  held_memory* next_;
  unsigned long long context_id_ = 0;
  std::mutex mutex_;
  size_t most_bytes_ = 0;
  bool has_tried_byte_ = false;
  void* byte_ = nullptr;
  scratch_pool pool_;
  result_slots slots_;
  staging_buffer staging_;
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
