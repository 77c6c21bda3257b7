// Runs work on a policy's stream, and brings one value back.
#pragma once

#include <thrust_ext/system/cuda/held_memory.h>

THRUST_NAMESPACE_BEGIN
namespace detail {
template <typename, typename>
class temporary_array;
}  // namespace detail
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// What the program has overloaded for a policy: `has_own_memory` and `has_own_wait`.
template <class Policy>
struct policy_overloads;

template <class T>
inline constexpr bool fits_result_page =
    sizeof(T) <= result_page_bytes && std::is_trivially_copy_constructible_v<T> &&
    std::is_trivially_destructible_v<T> && alignof(T) <= scratch_alignment_bytes;

// Where the device writes a result: a mapped page, or without one the start of the call's scratch.
class result_place {
 public:
  result_place(cudaStream_t stream, size_t result_bytes)
      : stream_(stream),
        page_(result_bytes <= result_page_bytes ? pages().borrow(result_page_bytes, stream) : nullptr) {}
  result_place(const result_place&) = delete;
  result_place& operator=(const result_place&) = delete;

  // A page that a kernel may yet write is never lent again.
  ~result_place() {
    if (page_ != nullptr && (device_address_ == nullptr || cuda::succeeded(cudaStreamSynchronize(stream_)))) {
      pages().take_back(page_);
    }
  }

  size_t scratch_bytes(size_t result_bytes) const {
    return page_ == nullptr ? round_up(result_bytes, scratch_alignment_bytes) : 0;
  }

  void* lend_to_device(void* scratch) {
    device_address_ = scratch;
    if (page_ != nullptr) {
      cuda::check(cudaHostGetDevicePointer(&device_address_, page_, 0), "thrust_ext: failed to map a page");
    }
    return device_address_;
  }

  // Waits for the stream.
  void read(void* result, size_t bytes) {
    if (page_ == nullptr) {
      cuda::check(cudaMemcpyAsync(result, device_address_, bytes, cudaMemcpyDeviceToHost, stream_),
                  "thrust_ext: failed to copy a result");
    }
    cuda::check(cudaStreamSynchronize(stream_), "thrust_ext: failed to synchronize");
    device_address_ = nullptr;
    if (page_ != nullptr) {
      std::memcpy(result, page_, bytes);
    }
  }

 private:
  static held_memory<mapped_pages>& pages() { return held_memory<mapped_pages>::instance(); }

  cudaStream_t stream_;
  void* page_;
  void* device_address_ = nullptr;
};

// `enqueue(out, scratch)` starts work that writes a T to `out`. `scratch` is never null.
template <class T, class Policy, class Enqueue>
T compute(Policy& policy, size_t scratch_bytes, const Enqueue& enqueue) {
  result_place place(cuda::stream_of(policy), sizeof(T));
  const size_t result_bytes = place.scratch_bytes(sizeof(T));
  alignas(T) byte result[sizeof(T)];
  const auto run = [&](byte* memory) {
    void* const out = place.lend_to_device(memory);
    enqueue(static_cast<T*>(out), memory == nullptr ? out : memory + result_bytes);
    if constexpr (policy_overloads<Policy>::has_own_wait) {
      cuda::check(thrust::cuda_cub::synchronize(policy), "thrust_ext: failed to synchronize");
    }
    place.read(result, sizeof(T));
  };
  // Stock always asks for memory, which only an allocator of the program's can tell.
  if (result_bytes + scratch_bytes == 0 && !policy_overloads<Policy>::has_own_memory) {
    run(nullptr);
  } else {
    thrust::detail::temporary_array<byte, Policy> scratch(policy, result_bytes + larger(scratch_bytes, 1));
    run(scratch.data().get());
  }
  return *__builtin_launder(reinterpret_cast<const T*>(result));
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
