// Gets and returns temporary buffers: small ones beside the kept byte, and large ones from the pool.
#pragma once

#include <thrust_ext/system/cuda/memory/held.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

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
  const bool is_small = bytes < driver_block_bytes;
  if (!is_small || way == lending::in_stream_order) {
    held_memory* const held = held_memory::current();
    address = held == nullptr ? nullptr : held->lend_buffer(bytes, way);
  }
  const bool is_pooled = address != nullptr;
  address = is_pooled ? address : stock_malloc();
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
  const primary_scope scope(device);
  void* spare = nullptr;
  cuda::check(cuda::succeeded(cudaMalloc(&spare, 1)) ? cudaFree(spare) : cudaDeviceSynchronize(),
              "thrust_ext: failed to synchronize");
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
  }
  cuda::check(cudaFree(address), "thrust_ext: failed to free a temporary buffer");
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
