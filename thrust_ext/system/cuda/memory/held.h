// The memory that we hold between calls, in each device's primary context. Other contexts get none, because
// the program may destroy them at any time.
#pragma once

#include <thrust_ext/report/switches.h>
#include <thrust_ext/system/cuda/contexts.h>
#include <thrust_ext/system/cuda/memory/pool.h>
#include <thrust_ext/system/cuda/status.h>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Registering a page takes about as long as this many calls lose without one.
inline constexpr unsigned results_to_earn_page = 32;
inline constexpr size_t result_page_bytes = 4096;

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

// Pages of host memory to which a kernel writes its result, which saves a copy and a wait.
struct alignas(result_page_bytes) result_page {
  byte bytes[result_page_bytes];
};

// Each call that is returning a value has a page to itself. It is not thread-safe.
class result_pages {
 public:
  // Null until enough calls have done without a page to pay for a new one.
  std::unique_ptr<result_page> borrow() {
    std::unique_ptr<result_page> page;
    if (!idle_.empty()) {
      page = std::move(idle_.back());
      idle_.pop_back();
    } else if (++copied_results_ > price_in_results_) {
      copied_results_ = 0;
      idle_.reserve(++pages_);  // So that `take_back` cannot throw.
      page = std::make_unique<result_page>();
      // Registering a page takes a tenth as long as a process's first cudaHostAlloc.
      const beside_captures scope;
      if (!cuda::succeeded(cudaHostRegister(page.get(), result_page_bytes, cudaHostRegisterMapped))) {
        page.reset();
        price_in_results_ *= 2;
      }
    }
    return page;
  }

  // No kernel may still write to the page.
  void take_back(std::unique_ptr<result_page> page) { idle_.push_back(std::move(page)); }

  // A reset of the device has unregistered the pages already.
  void release(bool has_context) {
    for (; !idle_.empty(); idle_.pop_back()) {
      if (has_context) {
        cuda::report(cudaHostUnregister(idle_.back().get()), "unregister a page");
      }
    }
  }

 private:
  size_t copied_results_ = 0;
  size_t price_in_results_ = results_to_earn_page;
  size_t pages_ = 0;
  std::vector<std::unique_ptr<result_page>> idle_;
};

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
