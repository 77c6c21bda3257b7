// How the CUDA kernels divide their work.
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

// Up to this size cudaMemsetAsync is cheaper than a launch.
inline constexpr size_t max_memset_bytes = size_t{4} << 10;

struct fill_tuning {
  size_t word_bytes;  // 4, 8 or 16
  size_t words_per_thread;
};

// Threads that read different parts of a kernel parameter take turns, so a pattern with a longer period
// than this is first copied to shared memory.
inline constexpr size_t max_unshared_period = 24;

// Before sm_70, each thread copies a small parameter to its stack if it is read at a varying index. One
// thread moves such a pattern to shared memory instead, a constant index at a time.
inline constexpr size_t max_unrolled_pattern_bytes = 128;

// With few words to a thread, the stores that are under way lie close together, which is fastest. A large
// pattern gets more, to spread the cost of copying it to shared memory.
THRUST_EXT_HOST_DEVICE constexpr fill_tuning tune_fill(size_t period, size_t word_bytes = max_word_bytes) {
  const size_t bytes_per_thread = period <= max_unshared_period ? 32 : period <= 1024 ? 64 : 256;
  return {word_bytes, bytes_per_thread / word_bytes};
}

// Shorter rows of a view have so many heads and tails that writing them apart from the bodies is slower.
inline constexpr size_t min_edges_first_row_bytes = 4096;

// A warp maps a tile in up to `rounds` rounds. In each, every lane computes `round_elements` results.
struct map_tuning {
  size_t round_elements;
  size_t rounds;
};

// A lane moves about two words of the larger side: less leaves the memory idle, and more spreads out the
// accesses of the running blocks. A round of byte results is still half a word to a lane.
THRUST_EXT_HOST_DEVICE constexpr map_tuning tune_map(size_t output_bytes, size_t input_bytes) {
  constexpr size_t max_round_elements = 8;
  size_t elements = output_bytes == 1 ? max_round_elements : 1;
  while (2 * elements * larger(output_bytes, input_bytes) <= max_word_bytes) {
    elements *= 2;
  }
  return {smaller(elements, max_round_elements), 2 * ceil_div(elements, max_round_elements)};
}

// Longer tiles keep more bytes under way, which a memory bus wider than this needs, such as an H200's. On an
// H100 they only spread out the accesses, which costs a tenth.
inline constexpr int max_short_tile_bus_bits = 5120;

// `waves` is how many rounds of work there are for each resident lane. The longest tiles need several waves
// of their own, or the last wave of a heavy functor would leave most of the GPU idle.
constexpr bool suits_long_tiles(map_tuning tuning, size_t waves) {
  constexpr size_t min_long_tile_waves = 8;
  return waves >= min_long_tile_waves * tuning.rounds;
}

constexpr size_t short_tile_rounds(map_tuning tuning, size_t waves) {
  return smaller(waves, ceil_div(tuning.rounds, 2));
}

// A round's results must fit the shared memory, and its inputs the first cache.
THRUST_EXT_HOST_DEVICE constexpr bool fits_tile(size_t output_bytes, size_t input_bytes) {
  return output_bytes <= 128 && input_bytes <= 2 * larger(output_bytes, max_word_bytes);
}

// Stock moves one element to a lane, which is too little for the memory if the elements are this small.
THRUST_EXT_HOST_DEVICE constexpr bool are_too_narrow_for_stock(size_t output_bytes, size_t input_bytes) {
  if (input_bytes == 0) {
    return output_bytes <= 2;
  }
  return input_bytes + output_bytes <= 3 || (input_bytes % 2 != 0 && input_bytes <= 3 && output_bytes <= 4);
}

// Stock stores a struct in parts as large as its alignment, and each such store of a warp writes a little of
// many sectors. With fewer parts than this, stock is about as fast as a copy.
inline constexpr size_t min_struct_stores = 6;
inline constexpr size_t min_struct_bytes = 24;

// Stock's count gives a lane this many elements.
inline constexpr unsigned min_fold_lane_elements = 8;

// How many elements a lane of a fold takes in one turn. A sector's worth keeps the memory busy. Two sectors
// spread the cost of a tile further, but would take cache that an unknown functor may need.
THRUST_EXT_HOST_DEVICE constexpr unsigned fold_lane_elements(size_t element_bytes, bool is_known) {
  return static_cast<unsigned>(
      larger(min_fold_lane_elements, (is_known ? 2 : 1) * sector_bytes / element_bytes / 8 * 8));
}

// Elements up to this size are brought into the first cache together. Larger ones fill whole lines without
// help.
inline constexpr size_t max_touched_fold_bytes = 3;

// An unknown predicate may take longer on some parts of the range. A count launches this many times the
// blocks that fit the GPU, so that the waiting ones even that out.
inline constexpr size_t unknown_count_waves = 4;
inline constexpr size_t min_unknown_lane_stretches = 4;

// Before CCCL 3.3, stock searches this many elements at a time.
inline constexpr size_t stock_search_interval = size_t{1} << 20;
// One launch looks at a few million elements past a match. That costs a heavy predicate little only after
// this many intervals.
inline constexpr size_t unknown_search_intervals = 32;

// One block takes this many turns of a known functor in the time that several need to combine their results.
inline constexpr size_t max_lone_block_turns = 2;

// A survey of a sort's keys takes a hundredth as long as sorting this many, or less.
inline constexpr std::ptrdiff_t keys_per_survey = std::ptrdiff_t{1} << 27;

// The driver serves smaller allocations from shared blocks of this size. Larger ones come from our pool.
inline constexpr size_t driver_block_bytes = size_t{2} << 20;
inline constexpr size_t scratch_alignment_bytes = 256;

// A pool grows in these steps. Other processes cannot take its idle memory, so its size is bounded.
inline constexpr size_t pool_granule_bytes = size_t{32} << 20;
inline constexpr size_t device_bytes_per_held_byte = 256;

// The pool is started once the requests have lost as much time without it as its start takes. A large
// request loses a cudaMalloc and a cudaFree. A small one loses a wait, and only within a `nosync_scope`.
inline constexpr size_t pool_start_microseconds = 10'240;
inline constexpr size_t large_malloc_microseconds = 160;
inline constexpr size_t skipped_wait_microseconds = 20;

// Registering a page takes about as long as this many calls lose without one.
inline constexpr unsigned results_to_earn_page = 32;
inline constexpr size_t result_page_bytes = 4096;

// About as many threads as the largest GPUs run at once. A lane gets more work only once every one has some,
// because the functor may be heavy. Not const, so that tests can reach the tiles with small ranges.
THRUST_EXT_PER_LIBRARY inline size_t& resident_threads() {
  static size_t threads = size_t{1} << 18;
  return threads;
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
