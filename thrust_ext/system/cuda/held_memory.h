// Memory that is kept from one call to the next: blocks of the device's, and pages that it can write.
//
// CUB's caching allocator and CUDA's pools will not do. The first never evicts and dies of a reset; a pool
// takes several milliseconds to start.
#pragma once

#include <thrust_ext/detail/errors.h>
#include <thrust_ext/system/cuda/driver.h>

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

inline size_t scratch_limit_from(const char* setting) {
  if (setting == nullptr || *setting == '\0') {
    return default_scratch_mib << 20U;
  }
  constexpr size_t max_digits = 7;
  if (const size_t digits = std::strspn(setting, "0123456789");
      setting[digits] != '\0' || digits > max_digits) {
    detail::refuse("thrust_ext: THRUST_EXT_SCRATCH_MIB is \"%.64s\", not a whole number from 0 to 9999999",
                   setting);
  }
  return static_cast<size_t>(std::strtoull(setting, nullptr, 10)) << 20U;
}

// Not const, so that tests can try other limits.
inline size_t& scratch_limit_bytes() {
  static size_t limit = [] {
    const size_t asked = scratch_limit_from(std::getenv("THRUST_EXT_SCRATCH_MIB"));
    // compute-sanitizer sets this. It would take held memory for a leak, since nothing tells us of a reset
    // beforehand, and it could not check a buffer's bounds within a larger block.
    return std::getenv("NV_SANITIZER_INJECTION_PORT_BASE") == nullptr ? asked : 0;
  }();
  return limit;
}

// Whether a call that may fail did not. CUDA's last error is left clear.
inline bool succeeded(cudaError_t status) {
  return status == cudaSuccess || (static_cast<void>(cudaGetLastError()), false);
}

inline constexpr int buffer_id_attribute = 7;  // CU_POINTER_ATTRIBUTE_BUFFER_ID

// No two allocations of a process share an ID, though they may an address. Freed memory has 0.
inline unsigned long long allocation_id(const void* address) {
  static auto* const get =
      cuda::driver_function<int(unsigned, int*, void**, unsigned long long)>("cuPointerGetAttributes");
  int attribute = buffer_id_attribute;
  unsigned long long id = 0;
  void* destination = &id;
  return get(1, &attribute, &destination, address_of(address)) == 0 ? id : 0;
}

struct device_blocks {
  static constexpr size_t granule_bytes = scratch_granule_bytes;
  static size_t limit_bytes() { return scratch_limit_bytes(); }

  static void* allocate(size_t bytes) {
    void* address = nullptr;
    return cuda::succeeded(cudaMalloc(&address, bytes)) ? address : nullptr;
  }
  static void release(void* address) { cuda::check(cudaFree(address), "thrust_ext: failed to free scratch"); }
  static void forget(void* /*address*/) {}
};

// Registering a page takes a tenth as long as a process's first cudaHostAlloc.
struct mapped_pages {
  static constexpr size_t granule_bytes = result_page_bytes;
  static size_t limit_bytes() { return scratch_limit_bytes() == 0 ? 0 : max_result_pages * granule_bytes; }

  static void* allocate(size_t bytes) {
    void* const address = std::aligned_alloc(granule_bytes, bytes);
    if (address != nullptr && !cuda::succeeded(cudaHostRegister(address, bytes, cudaHostRegisterMapped))) {
      forget(address);
      return nullptr;
    }
    return address;
  }
  static void release(void* address) {
    cuda::check(cudaHostUnregister(address), "thrust_ext: failed to unregister a page");
    forget(address);
  }
  static void forget(void* address) { std::free(address); }
};

// Each block is an allocation of its own, so no harm is done if a file without the drop-in frees one.
template <class Memory>
class held_memory {
 public:
  // It is never destroyed: calls may come during exit, and cudaFree would make exit wait for every kernel.
  static held_memory& instance() {
    static auto* const only = new held_memory;
    return *only;
  }

  // Null if the limit or the memory leaves no room, and under capture, where calls must fare as on stock.
  void* borrow(size_t bytes, cudaStream_t stream) {
    const size_t limit = Memory::limit_bytes();
    cudaStreamCaptureStatus capture{};
    if (bytes == 0 || bytes > limit || !cuda::succeeded(cudaStreamIsCapturing(stream, &capture)) ||
        capture != cudaStreamCaptureStatusNone) {
      return nullptr;
    }
    const std::lock_guard<std::mutex> lock(mutex_);
    block* found = smallest_idle(bytes);
    if (found == nullptr || !found->is_alive()) {
      forget_dead();
      found = smallest_idle(bytes);
    }
    if (found == nullptr) {
      return add(detail::round_up(bytes, Memory::granule_bytes), limit);
    }
    found->is_lent = true;
    return found->address;
  }

  bool has_lent(const void* address) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return find_lent(address) != nullptr;
  }

  // Nothing may still use the memory.
  void take_back(const void* address) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (block* const lent = find_lent(address)) {
      lent->is_lent = false;
    }
  }

  void release_idle() {
    const std::lock_guard<std::mutex> lock(mutex_);
    forget_dead();
    while (block* const idle = smallest_idle(0)) {
      release(idle);
    }
  }

  size_t held_bytes() {
    const std::lock_guard<std::mutex> lock(mutex_);
    forget_dead();
    return bytes_on_device([](const block& /*each*/) { return true; });
  }

 private:
  struct block {
    void* address;
    size_t bytes;
    unsigned long long id;
    void* context;
    int device;
    bool is_lent;

    bool is_alive() const { return allocation_id(address) == id; }
    bool is_idle_in(const void* current) const { return !is_lent && context == current; }
  };

  block* smallest_idle(size_t least_bytes) {
    const void* const context = current_context();
    block* best = nullptr;
    for (block& each : blocks_) {
      if (each.is_idle_in(context) && each.bytes >= least_bytes &&
          (best == nullptr || each.bytes < best->bytes)) {
        best = &each;
      }
    }
    return best;
  }

  block* find_lent(const void* address) {
    for (block& each : blocks_) {
      if (each.is_lent && each.address == address && each.is_alive()) {
        return &each;
      }
    }
    return nullptr;
  }

  template <class Counts>
  size_t bytes_on_device(const Counts& counts) const {
    const int device = current_device();
    size_t total = 0;
    for (const block& each : blocks_) {
      total += each.device == device && counts(each) ? each.bytes : 0;
    }
    return total;
  }

  void* remove(block* gone) {
    void* const address = gone->address;
    *gone = blocks_.back();
    blocks_.pop_back();
    return address;
  }

  void release(block* idle) { Memory::release(remove(idle)); }

  void forget_dead() {
    for (size_t i = blocks_.size(); i-- != 0;) {
      if (!blocks_[i].is_alive()) {
        Memory::forget(remove(&blocks_[i]));
      }
    }
  }

  // Idle blocks, all of them too small, make way for the new one.
  void* add(size_t bytes, size_t limit) {
    const void* const context = current_context();
    if (bytes_on_device([&](const block& each) { return !each.is_idle_in(context); }) + bytes > limit) {
      return nullptr;
    }
    while (bytes_on_device([](const block& /*each*/) { return true; }) + bytes > limit) {
      release(smallest_idle(0));
    }
    blocks_.reserve(blocks_.size() + 1);
    void* const address = Memory::allocate(bytes);
    if (address == nullptr) {
      return nullptr;
    }
    const unsigned long long id = allocation_id(address);
    if (id == 0) {
      Memory::release(address);
      return nullptr;
    }
    blocks_.push_back({address, bytes, id, current_context(), current_device(), true});
    return address;
  }

  std::mutex mutex_;
  std::vector<block> blocks_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
