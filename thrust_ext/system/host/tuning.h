// The sizes at which the host changes from one loop or kind of store to another.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

inline constexpr size_t kib = 1024;
inline constexpr size_t mib = 1024 * kib;
inline constexpr size_t line_bytes = 64;
inline constexpr size_t page_bytes = 4 * kib;

// With these flags stock's own loops can have vectors as wide as ours, and nothing to set up.
#ifdef __AVX2__
inline constexpr bool stock_has_wide_vectors = true;
#else
inline constexpr bool stock_has_wide_vectors = false;
#endif

// With -Os, the compiler calls each small function of a map's loop in place of inlining it.
#ifdef __OPTIMIZE_SIZE__
inline constexpr bool is_optimised_for_size = true;
#else
inline constexpr bool is_optimised_for_size = false;
#endif

// About what a core's own caches hold.
inline constexpr size_t near_cache_bytes_per_thread = 4 * mib;

// For a processor that does not tell the size of its last cache.
inline constexpr size_t usual_cache_bytes = 32 * mib;

// A prefetch can take this long, if it walks a virtual machine's page tables and they are in no cache.
inline constexpr std::uint64_t max_prefetch_ticks = 10000;

// Shorter runs share too many of their lines with their neighbours for streaming to pay.
inline constexpr size_t min_streamed_run_bytes = kib;

// How far ahead of a loop its lines are fetched.
inline constexpr size_t prefetch_distance_bytes = 2 * kib;

// Results that are streamed out gather in a buffer of about this size.
inline constexpr size_t result_buffer_bytes = 512;

// On one thread, a smaller output is written by stock's own loop, which the compiler fits to the call.
inline constexpr size_t min_map_bytes = stock_has_wide_vectors ? near_cache_bytes_per_thread : 2 * kib;

// Up to here, choosing stores and making a pattern cost more than they save.
constexpr size_t max_short_fill_bytes(size_t element_bytes) {
  const bool copies_in_vectors = element_bytes % 4 == 0 && element_bytes > line_bytes;
  return larger(copies_in_vectors ? 8 * kib : kib, 16 * element_bytes);
}

// Up to here the drop-in fills with stock's own loop on one thread.
constexpr size_t max_inline_fill_bytes(size_t element_bytes) {
  return stock_has_wide_vectors && line_bytes % element_bytes == 0 ? 64 * kib
                                                                   : 2 * max_short_fill_bytes(element_bytes);
}

// Up to here a fill of one repeated byte goes straight to memset.
inline constexpr size_t max_direct_memset_bytes = 128 * kib;

// Rows of at least this size gain from a pattern. Elements that `fill_short` vectorises do so much later.
constexpr size_t min_pattern_row_bytes(size_t element_bytes) {
  return element_bytes == 1 ? SIZE_MAX : element_bytes % 4 == 0 || element_bytes == 2 ? 512 : 32;
}

// Short rows that miss the cache are bound by how many of those misses overlap.
inline constexpr size_t max_prefetched_row_bytes = 2 * line_bytes;
inline constexpr size_t prefetched_rows_ahead = 16;

// Less work than this takes about as long as handing it to another thread. For a map, the bytes that it
// moves are counted once for each operation.
inline constexpr size_t fill_task_bytes = 128 * kib;
inline constexpr size_t map_task_bytes = 64 * kib;

// A stencil is taken in stretches of this length. The first 64 elements of each decide whether the rest is
// mapped with bit masks or with branches.
inline constexpr size_t stencil_stretch_elements = 16 * kib;
inline constexpr size_t max_sparse_mask_bits = 8;
inline constexpr size_t min_elements_per_surprise = 10;

// With an unknown functor, a shorter loop takes little longer than starting the threads.
inline constexpr size_t min_unknown_loop_elements = 64 * kib;

// On one thread, stock folds up to this many elements.
inline constexpr size_t min_fold_elements = 512;

// The least that a thread folds with a known functor. A few such tasks are done sooner than shared out.
inline constexpr size_t fold_task_bytes = 16 * kib;
inline constexpr size_t unshared_fold_tasks = 4;

// Searching and counting with an unknown predicate gain from here on. Below, starting the threads is most of
// the time.
inline constexpr size_t min_unknown_search_elements = 16 * kib;
inline constexpr size_t min_unknown_count_elements = 512 * kib;

// Stock's parallel search looks for a match after each interval of this many elements.
inline constexpr size_t stock_search_interval = mib;
inline constexpr size_t search_turns_per_thread = 16;
inline constexpr size_t max_search_turn_bytes = 256 * kib;

// On TBB, fewer elements gain nothing by staying with their threads.
inline constexpr size_t min_placed_elements = 256;

inline constexpr size_t max_blocks = 256;
inline constexpr size_t blocks_per_thread = 4;
// On TBB these fix the order of a floating-point sum, so they do not depend on the threads.
inline constexpr size_t min_sum_blocks = 16;
inline constexpr size_t max_short_sum_blocks = 64;
inline constexpr size_t max_block_values_bytes = 16 * kib;
inline constexpr size_t sum_tile_elements = 128;

// From this size on, the C library maps every allocation anew.
inline constexpr size_t min_fresh_buffer_bytes = 32 * mib;

// An algorithm of two passes takes a long range in rounds, so that the second finds its elements in the
// cache. A long compaction has longer rounds.
inline constexpr size_t marked_round_elements = 512 * kib;
inline constexpr size_t long_round_elements = 2 * mib;
inline constexpr size_t scan_block_bytes = 64 * kib;

// With a cheap functor, one thread does this many elements in less time than two parallel passes take to
// start.
inline constexpr size_t max_unshared_elements = 16 * kib;
inline constexpr size_t min_block_elements = kib;

// Where stock runs on one thread, sharing the work gains from here on.
inline constexpr size_t min_shared_elements = 128 * kib;

// Where stock is parallel too, a shorter range has too few masks to share out a heavy functor.
inline constexpr size_t min_unknown_block_elements = 4 * kib;

// Below these, stock's TBB `reduce_by_key` and its OpenMP scans run on one thread.
inline constexpr size_t stock_min_shared_runs = 10'000;
inline constexpr size_t stock_min_shared_scan = 1024;

// A sort leaves ranges this short to insertion.
inline constexpr size_t max_radix_insertion = 48;
inline constexpr size_t max_merge_insertion = 8;

// On one thread, stock compares fewer zipped keys than this in less time than their codes take.
inline constexpr size_t min_radix_zip_elements = 256;
// A pass of the radix sort looks at so many bits. It may take more if that ends the sort.
inline constexpr unsigned digit_bits = 8;
inline constexpr unsigned max_digit_bits = 11;

// One thread sorts a range of this size in its cache. A larger one is first split by its top digit.
inline constexpr size_t max_cached_sort_bytes = 768 * kib;

// Up to here, splitting can lose to stock's plain passes if there is one thread, or if the keys are skewed.
inline constexpr size_t max_unsplit_sort_elements = 2 * mib;
// From here on, stock's radix sort of 4-byte keys makes twice as many passes.
inline constexpr size_t stock_slow_sort_elements = 4 * mib;

inline constexpr size_t min_shared_radix_elements = 16 * kib;
inline constexpr size_t min_shared_merge_elements = 8 * kib;
inline constexpr size_t min_sort_block_elements = 2 * kib;
// A buffer that fits this is on the stack.
inline constexpr size_t max_stack_buffer_bytes = 2 * kib;

// From here on, a merge tries whether the processor could guess its branches.
inline constexpr size_t min_probed_merge_elements = 512;

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
