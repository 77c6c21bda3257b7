// The shapes of the CUDA kernels.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

inline constexpr unsigned block_threads = 256;
inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned block_warps = block_threads / warp_threads;
inline constexpr size_t max_word_bytes = 16;

inline constexpr size_t sector_bytes = 32;

// A body that starts on a 16-byte boundary alone makes every warp share two sectors with its neighbours.
inline constexpr size_t body_alignment_bytes = 128;

// Below this size cudaMemsetAsync is cheaper than a launch.
inline constexpr size_t memset_limit_bytes = size_t{64} << 10;

struct fill_tuning {
  size_t word_bytes;  // 4, 8 or 16
  size_t words_per_thread;
};

// Threads that read different parts of a kernel parameter take turns, so a pattern with a longer period
// than this is first copied to shared memory.
inline constexpr size_t max_unshared_period = 24;

// Few words a thread keep the stores of the running blocks close together. More make up for that copy.
THRUST_EXT_HOST_DEVICE constexpr fill_tuning tune_fill(size_t period, size_t word_bytes = max_word_bytes) {
  const size_t bytes_per_thread = period <= max_unshared_period ? 32 : period <= 1024 ? 64 : 256;
  return {word_bytes, bytes_per_thread / word_bytes};
}

// Shorter rows of a view have so many heads and tails that writing them apart from the bodies is slower.
inline constexpr size_t min_edges_first_row_bytes = 4096;

// About as many threads as the largest GPUs run at once.
inline constexpr size_t resident_threads = size_t{1} << 18;

// A chunk is the neighbouring elements that one thread loads, computes and stores together.
inline constexpr size_t max_chunk_bytes = 128;

struct transform_tuning {
  size_t chunk_elements;
  size_t chunks_per_thread;
};

// The fewest elements that fill whole dwords.
THRUST_EXT_HOST_DEVICE constexpr size_t min_chunk_elements(size_t element_bytes) {
  return 4 / alignment_of(element_bytes, 4);
}

template <class T>
inline constexpr bool fits_chunk = sizeof(T) * min_chunk_elements(sizeof(T)) <= max_chunk_bytes;

// The largest element type moves in the widest words, and 16 to 32 bytes of it a thread: less leaves the
// memory idle, and more spreads out the accesses of the running blocks. A thread of a view has to find
// its row first, and takes more to make up for that.
THRUST_EXT_HOST_DEVICE constexpr transform_tuning tune_transform(size_t output_bytes,
                                                                 size_t largest_input_bytes, bool for_rows) {
  const size_t largest_bytes = larger(output_bytes, largest_input_bytes);
  if (for_rows && output_bytes == 3 && largest_bytes == 3) {
    return {16, 1};
  }
  size_t chunk_elements = min_chunk_elements(output_bytes);
  while (2 * chunk_elements * largest_bytes <= max_word_bytes) {
    chunk_elements *= 2;
  }
  const size_t chunk_bytes = chunk_elements * largest_bytes;
  if (largest_input_bytes == output_bytes && chunk_bytes == max_word_bytes && !for_rows) {
    return {chunk_elements, 1};
  }
  return {chunk_elements,
          largest_input_bytes > output_bytes ? ceil_div(32, chunk_bytes) : larger(1, 32 / chunk_bytes)};
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
