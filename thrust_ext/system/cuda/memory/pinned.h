// The pinned memory that we hold: pages for results, and one buffer for long copies. Neither is thread-safe.
#pragma once

#include <thrust_ext/system/cuda/memory/price.h>
#include <thrust_ext/system/cuda/status.h>
#include <memory>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Registering a page takes about as long as this many calls lose without one.
inline constexpr unsigned results_to_earn_page = 32;
inline constexpr size_t result_page_bytes = 4096;
// A slot's block starts with a fold's counters. The rest holds the scratch of a compaction of many millions.
inline constexpr size_t slot_block_bytes = size_t{128} << 10;
inline constexpr size_t slot_counter_bytes = 256;

inline constexpr size_t staging_bytes = size_t{16} << 20;
// Pinning the buffer takes about as long as staging saves on this many bytes.
inline constexpr size_t bytes_to_earn_staging = size_t{192} << 20;

struct alignas(result_page_bytes) result_page {
  byte bytes[result_page_bytes];
};

// What a call that returns a value has to itself. A kernel writes the value to the page, which saves a copy
// and a wait.
struct result_slot {
  std::unique_ptr<result_page> page = std::make_unique<result_page>();
  void* page_on_device = nullptr;
  void* block = nullptr;
  // A fold that has ended leaves its counters so.
  bool has_zero_counters = false;
};

class result_slots {
 public:
  // Null until enough calls have done without a slot to pay for a new one.
  std::unique_ptr<result_slot> borrow() {
    std::unique_ptr<result_slot> slot;
    if (!idle_.empty()) {
      slot = std::move(idle_.back());
      idle_.pop_back();
    } else if (price_.pay(1)) {
      idle_.reserve(++slots_);  // So that `take_back` cannot throw.
      slot = make_slot();
      slot != nullptr ? price_.renew() : price_.raise();
    }
    return slot;
  }

  // No kernel may still use the slot.
  void take_back(std::unique_ptr<result_slot> slot) { idle_.push_back(std::move(slot)); }

  // A reset of the device has unregistered the pages and freed the blocks already.
  void release(bool has_context) {
    for (; !idle_.empty(); idle_.pop_back()) {
      if (has_context) {
        cuda::report(cudaHostUnregister(idle_.back()->page.get()), "unregister a page");
        cuda::report(cudaFree(idle_.back()->block), "free a block");
      }
    }
  }

 private:
  static std::unique_ptr<result_slot> make_slot() {
    auto slot = std::make_unique<result_slot>();
    const beside_captures scope;
    // Registering a page takes a tenth as long as a process's first cudaHostAlloc.
    if (!cuda::succeeded(cudaHostRegister(slot->page.get(), result_page_bytes, cudaHostRegisterMapped))) {
      return nullptr;
    }
    if (cuda::succeeded(cudaHostGetDevicePointer(&slot->page_on_device, slot->page.get(), 0)) &&
        cuda::succeeded(cudaMalloc(&slot->block, slot_block_bytes))) {
      return slot;
    }
    cuda::report(cudaHostUnregister(slot->page.get()), "unregister a page");
    return nullptr;
  }

  price price_{results_to_earn_page};
  size_t slots_ = 0;
  std::vector<std::unique_ptr<result_slot>> idle_;
};

class staging_buffer {
 public:
  // Null until copies have earned it, and while another copy has it.
  byte* borrow(size_t copied_bytes) {
    if (buffer_ == nullptr && price_.pay(copied_bytes)) {
      const beside_captures scope;
      if (!cuda::succeeded(cudaHostAlloc(&buffer_, staging_bytes, cudaHostAllocDefault))) {
        buffer_ = nullptr;
        price_.raise();
      }
    }
    return buffer_ == nullptr || std::exchange(is_lent_, true) ? nullptr : static_cast<byte*>(buffer_);
  }

  void take_back() { is_lent_ = false; }

  void release(bool has_context) {
    if (has_context && buffer_ != nullptr) {
      cuda::report(cudaFreeHost(buffer_), "free the staging buffer");
    }
    *this = {};
  }

 private:
  price price_{bytes_to_earn_staging};
  void* buffer_ = nullptr;
  bool is_lent_ = false;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
