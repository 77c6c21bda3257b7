// Runs work on a policy's stream, and brings one value back with one wait.
#pragma once

#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/memory/scratch.h>
#include <thrust_ext/system/cuda/memory/waits.h>
#include <cstring>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class T>
inline constexpr bool fits_result_page =
    sizeof(T) <= result_page_bytes && std::is_trivially_copy_constructible_v<T> &&
    std::is_trivially_destructible_v<T> && alignof(T) <= scratch_alignment_bytes;

// One call's slot, if it gets one, and the waits that the call has put off.
class one_wait {
 public:
  one_wait(cudaStream_t stream, bool wants_slot)
      : stream_(stream),
        held_(wants_slot ? held_memory::current() : nullptr),
        slot_(held_ == nullptr ? nullptr : held_->borrow_slot()) {}
  one_wait(const one_wait&) = delete;
  one_wait& operator=(const one_wait&) = delete;

  ~one_wait() {
    if (slot_ != nullptr) {
      wait_without_throwing();
      held_->return_slot(std::move(slot_));
    }
  }

  cudaStream_t stream() const { return stream_; }
  result_slot* slot() const { return slot_.get(); }

  // Notes that the stream has work which a later wait must cover.
  void defer() { is_deferred_ = true; }

  // The wait for the device comes first, so that its own cost passes while the kernels run.
  void wait() {
    if (std::exchange(owes_device_wait_, false)) {
      cuda::wait_as_stocks_free_does(cuda::current_device());
    }
    if (is_deferred_) {
      cuda::check(cudaStreamSynchronize(stream_), "thrust_ext: failed to synchronize");
      is_deferred_ = false;
    }
  }

  // For when an exception is under way. If this wait fails too, no kernel is left that could use the memory.
  void wait_without_throwing() noexcept {
    if (std::exchange(is_deferred_, false)) {
      const beside_captures scope;
      static_cast<void>(cuda::succeeded(cudaStreamSynchronize(stream_)));
    }
  }

  // The slot's block serves as one small temporary buffer. Null if it cannot.
  void* lend_block(size_t bytes, lending way) {
    if (bytes > slot_block_bytes - slot_counter_bytes || std::exchange(is_block_lent_, true)) {
      return nullptr;
    }
    owes_device_wait_ = way == lending::with_wait;
    defer();
    return lent_block();
  }

  bool has_lent(const void* address) const { return address == lent_block(); }

 private:
  void* lent_block() const { return static_cast<byte*>(slot_->block) + slot_counter_bytes; }

  cudaStream_t stream_;
  held_memory* held_;
  std::unique_ptr<result_slot> slot_;
  bool is_deferred_ = false;
  bool is_block_lent_ = false;
  bool owes_device_wait_ = false;
};

struct result_copy_plan {
  byte* to;
  const byte* from;
  unsigned bytes;

  static size_t blocks() { return 1; }

  template <class Memory>
  THRUST_EXT_HOST_DEVICE void run(unsigned /*block*/, unsigned thread, Memory /*memory*/) const {
    for (unsigned i = thread; i < bytes; i += block_threads) {
      to[i] = from[i];
    }
  }
};

// Fetches a value that the stream's work leaves in device memory. A kernel takes a third as long to move it
// to the page as cudaMemcpyAsync does. The call has a slot.
template <class T>
void fetch_value(one_wait& call, T* to, const T* from) {
  call.defer();
  cuda::launch<result_kernel>(result_copy_plan{static_cast<byte*>(call.slot()->page_on_device),
                                               reinterpret_cast<const byte*>(from), sizeof(T)},
                              call.stream());
  call.wait();
  std::memcpy(static_cast<void*>(to), call.slot()->page->bytes, sizeof(T));
}

// Whether a call goes on to use its scratch after it has read a result.
enum class scratch_use : std::uint8_t { goes_on, is_over };

// The memory of a call of ours that returns a value. Like stock's, it has one temporary buffer, which holds
// the scratch. The result and a fold's counters go there too, unless a slot is at hand.
template <class Policy>
class call_memory {
 public:
  call_memory(Policy& policy, size_t result_bytes, size_t scratch_bytes)
      : policy_(policy),
        result_bytes_(result_bytes),
        buffer_(std::in_place, policy, result_room() + larger(scratch_bytes, 1)),
        first_(buffer_->data().get()),
        call_(cuda::stream_of(policy), result_bytes <= result_page_bytes) {}

  cudaStream_t stream() const { return call_.stream(); }
  byte* scratch() { return first_ + result_room(); }

  // Zeros for the next fold to count in. A slot's need no cudaMemsetAsync. Otherwise they start the scratch.
  void* counters(size_t bytes) {
    result_slot* const slot = call_.slot();
    void* const first = slot != nullptr ? slot->block : scratch();
    if (slot == nullptr || !std::exchange(slot->has_zero_counters, false)) {
      cuda::check(cudaMemsetAsync(first, 0, bytes, stream()), "thrust_ext: cudaMemsetAsync failed");
    }
    uses_counters_ = true;
    return first;
  }

  // Where a kernel is to write the result, which `read` then fetches.
  template <class T>
  T* result_place() {
    call_.defer();
    return static_cast<T*>(call_.slot() != nullptr ? call_.slot()->page_on_device : first_);
  }

  // Waits for the stream.
  void read(void* result, scratch_use use) {
    result_slot* const slot = call_.slot();
    if constexpr (probe::overloads_synchronize_stream<void, Policy>) {
      cuda::check(thrust::cuda_cub::synchronize(policy_), "thrust_ext: failed to synchronize");
    }
    if (slot == nullptr) {
      cuda::check(cudaMemcpyAsync(result, first_, result_bytes_, cudaMemcpyDeviceToHost, stream()),
                  "thrust_ext: failed to copy a result");
    } else if (has_held_scratch<Policy, byte> && use == scratch_use::is_over) {
      buffer_.reset();  // cudaFree waits for the kernels, so the stream's wait then finds them done.
    }
    call_.wait();
    if (slot != nullptr) {
      slot->has_zero_counters |= uses_counters_;
      std::memcpy(result, slot->page->bytes, result_bytes_);
    }
  }

 private:
  size_t result_room() const { return round_up(result_bytes_, scratch_alignment_bytes); }

  Policy& policy_;
  size_t result_bytes_;
  std::optional<thrust::detail::temporary_array<byte, Policy>> buffer_;
  byte* first_;
  one_wait call_;
  bool uses_counters_ = false;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
