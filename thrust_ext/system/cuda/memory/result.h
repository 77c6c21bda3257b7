// Runs work on a policy's stream, and brings one value back.
#pragma once

#include <thrust_ext/detail/probe.h>
#include <thrust_ext/system/cuda/memory/held.h>
#include <thrust_ext/system/cuda/memory/waits.h>

#include <cstring>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class T>
inline constexpr bool fits_result_page =
    sizeof(T) <= result_page_bytes && std::is_trivially_copy_constructible_v<T> &&
    std::is_trivially_destructible_v<T> && alignof(T) <= scratch_alignment_bytes;

// The memory of a call that returns a value. Like stock's, it has one temporary buffer, which holds the
// scratch. The result goes there too, unless a page is at hand.
template <class Policy>
class call_memory {
 public:
  call_memory(Policy& policy, size_t result_bytes, size_t scratch_bytes)
      : policy_(policy),
        stream_(cuda::stream_of(policy)),
        result_bytes_(result_bytes),
        buffer_(policy, result_room() + larger(scratch_bytes, 1)),
        held_(result_bytes <= result_page_bytes ? held_memory::current() : nullptr),
        page_(held_ == nullptr ? nullptr : held_->borrow_page()) {}
  call_memory(const call_memory&) = delete;
  call_memory& operator=(const call_memory&) = delete;

  ~call_memory() {
    if (page_ == nullptr) {
      return;
    }
    if (is_awaited_) {
      // An exception is under way. If this wait fails too, no kernel is left that could write the page.
      const beside_captures scope;
      static_cast<void>(cuda::succeeded(cudaStreamSynchronize(stream_)));
    }
    held_->return_page(std::move(page_));
  }

  cudaStream_t stream() const { return stream_; }
  byte* scratch() { return buffer_.data().get() + result_room(); }

  // Where a kernel is to write the result, which `read` then fetches.
  template <class T>
  T* result_place() {
    void* place = buffer_.data().get();
    if (page_ != nullptr) {
      cuda::check(cudaHostGetDevicePointer(&place, page_.get(), 0), "thrust_ext: failed to map a page");
    }
    is_awaited_ = true;
    return static_cast<T*>(place);
  }

  // Waits for the stream.
  void read(void* result) {
    if constexpr (probe::overloads_synchronize_stream<void, Policy>) {
      cuda::check(thrust::cuda_cub::synchronize(policy_), "thrust_ext: failed to synchronize");
    }
    if (page_ == nullptr) {
      cuda::check(
          cudaMemcpyAsync(result, buffer_.data().get(), result_bytes_, cudaMemcpyDeviceToHost, stream_),
          "thrust_ext: failed to copy a result");
    }
    cuda::check(cudaStreamSynchronize(stream_), "thrust_ext: failed to synchronize");
    is_awaited_ = false;
    if (page_ != nullptr) {
      std::memcpy(result, page_->bytes, result_bytes_);
    }
  }

 private:
  size_t result_room() const { return round_up(result_bytes_, scratch_alignment_bytes); }

  Policy& policy_;
  cudaStream_t stream_;
  size_t result_bytes_;
  thrust::detail::temporary_array<byte, Policy> buffer_;
  held_memory* held_;
  std::unique_ptr<result_page> page_;
  bool is_awaited_ = false;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
