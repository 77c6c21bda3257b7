// Stock Thrust on CUDA, with a pooling allocator at its best.
#pragma once

#include <perf/harness.h>

#include <utility>

// Lends the upper half of the spare buffer.
struct free_memory {
  using value_type = char;
  size_t lent_bytes = 0;

  char* allocate(size_t bytes) {
    return reinterpret_cast<char*>(spare_buffer()) + machine::largest_bytes() / 2 +
           std::exchange(lent_bytes, lent_bytes + (bytes / 256 + 1) * 256);
  }
  void deallocate(char* /*memory*/, size_t bytes) { lent_bytes -= (bytes / 256 + 1) * 256; }
};

inline auto pooled() {
  static free_memory pool;
  return thrust::cuda::par(pool).on(machine::stream());
}

inline auto pooled_stock() {
  return thrust_ext::stock(pooled());
}
