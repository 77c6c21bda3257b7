// The shapes of the CUDA kernels.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

inline constexpr unsigned block_threads = 256;
inline constexpr size_t max_word_bytes = 16;

// A body that starts on a 16-byte boundary alone makes every warp share two sectors with its neighbours.
inline constexpr size_t body_alignment_bytes = 128;

// Below this size cudaMemsetAsync is cheaper than a launch.
inline constexpr size_t memset_limit_bytes = size_t{64} << 10;

struct fill_tuning {
  size_t word_bytes;  // 4, 8 or 16
  size_t words_per_thread;
};

// Threads that read different parts of a kernel parameter take turns, so the longer the period, the more
// often a thread stores the word that it has read.
THRUST_EXT_HOST_DEVICE constexpr fill_tuning tune_fill(size_t period, size_t word_bytes = max_word_bytes) {
  const size_t bytes_per_thread = period <= 16 ? 32 : period <= 64 ? 64 : 256;
  return {word_bytes, bytes_per_thread / word_bytes};
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
