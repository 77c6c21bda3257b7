// Gets and returns temporary buffers: small ones beside the kept byte, large ones from the pool, and within a
// scope any from its kept blocks.
#pragma once

#include <thrust_ext/detail/probe.h>
#include <thrust_ext/system/cuda/memory/held.h>
#include <thrust_ext/system/cuda/memory/kept.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Whether a policy's temporary arrays would come from cudaMalloc.
#ifdef THRUST_CACHING_DEVICE_MALLOC
template <class Policy, class T>
inline constexpr bool has_held_scratch = false;
#else
template <class Policy, class T>
inline constexpr bool has_held_scratch = !probe::has_own_memory<Policy, T>;
#endif

// Of the default streams, only the per-thread one can be captured.
inline bool is_captured(lending way) {
  cudaStream_t stream = thrust::cuda_cub::default_stream();
  return way == lending::in_stream_order && stream == cudaStreamPerThread && cuda::is_capturing(stream);
}

// `stock_malloc()` serves the requests that the pool does not.
template <class StockMalloc>
void* allocate_scratch(size_t bytes, lending way, const StockMalloc& stock_malloc) {
  void* address = nullptr;
  if (cuda::is_captured(way)) {
    const bool is_added = cuda::succeeded(cudaMallocAsync(&address, bytes, cudaStreamPerThread));
    return is_added ? address : stock_malloc();
  }
  // A buffer is soon returned, so it may take a much larger block.
  if (way == lending::in_stream_order &&
      (address = cuda::take_kept_block(bytes, 2 * bytes + driver_block_bytes / 2)) != nullptr) {
    return address;
  }
  const bool is_small = bytes < driver_block_bytes;
  if (held_memory* const held = is_small ? nullptr : held_memory::current()) {
    address = held->lend_buffer(bytes, way);
    if (address != nullptr) {
      cuda::trim_kept_blocks(held->room_for_kept_blocks());
    }
  }
  const bool is_pooled = address != nullptr;
  address = is_pooled ? address : cuda::allocate_or_free_kept(stock_malloc);
  // Returning a pooled buffer with a wait allocates a byte, so it gains from the kept one too.
  if (is_pooled ? way == lending::with_wait : is_small) {
    if (held_memory* const held = held_memory::current()) {
      held->keep_byte();
    }
  }
  return address;
}

inline int device_of(const void* address) {
  cudaPointerAttributes memory{};
  cuda::check(cudaPointerGetAttributes(&memory, address), "thrust_ext: failed to query a buffer");
  return memory.device;
}

// cudaFree waits for the device only if the memory came from cudaMalloc. Freeing one such byte waits exactly
// as stock does, and unlike cudaDeviceSynchronize it spares a relaxed capture.
inline void wait_as_stocks_free_does(int device) {
  const auto scope = cuda::enter_primary(device);
  void* spare = nullptr;
  cuda::check(cuda::succeeded(cudaMalloc(&spare, 1)) ? cudaFree(spare) : cudaDeviceSynchronize(),
              "thrust_ext: failed to synchronize");
}

// Within a scope. Returns false if the block, which came from cudaMalloc, must be freed all the same.
inline bool keeps_block(void* address) {
  held_memory* const held = held_memory::current();
  return held != nullptr && cuda::keep_block(address, held->room_for_kept_blocks());
}

// The current device need not be the buffer's.
inline void free_scratch(void* address, lending way) {
  const bool is_captured = cuda::is_captured(way);
  if (is_captured || cuda::pool_of(address) != nullptr) {
    const int device = is_captured ? cuda::current_device() : cuda::device_of(address);
    if (way == lending::in_stream_order && device == cuda::current_device() &&
        cuda::succeeded(cudaFreeAsync(address, thrust::cuda_cub::default_stream()))) {
      return;
    }
    cuda::wait_as_stocks_free_does(device);
  } else if (way == lending::in_stream_order && cuda::keeps_block(address)) {
    return;
  }
  cuda::check(cudaFree(address), "thrust_ext: failed to free a temporary buffer");
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
