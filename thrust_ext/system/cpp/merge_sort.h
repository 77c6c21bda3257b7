// A merge on blocks, and the stable sort that is built on it, for any comparator.
#pragma once

#include <thrust_ext/system/cpp/blocks.h>
#include <thrust_ext/system/cpp/merge_loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

// The rows of both tables that make up one block of a merge's output.
struct merge_block {
  size_t a_begin;
  size_t a_count;
  size_t b_begin;
  size_t b_count;
};

// Plans the blocks from `first` to `last` of `cut`, as the merge of two stretches. Each search starts where
// the last one ended, so the blocks fit together even if the comparator is no order.
template <class A, class B, class Less>
void plan_merge(const A& a, const B& b, merge_window rest, Less& less, const block_cut& cut, size_t first,
                size_t last, merge_block* plan) {
  for (size_t block = first; block != last; ++block) {
    const size_t length = cut.begin_of(block + 1) - cut.begin_of(block);
    const size_t from_a = cpp::rows_from_first(a + rest.a_begin, rest.a_end - rest.a_begin, b + rest.b_begin,
                                               rest.b_end - rest.b_begin, length, less);
    plan[block] = {rest.a_begin, from_a, rest.b_begin, length - from_a};
    rest.a_begin += from_a;
    rest.b_begin += length - from_a;
  }
}

inline block_cut cut_merge(size_t count, size_t threads) {
  return block_cut::even(count, smaller(blocks_for(threads), count / kib));
}

template <class Executor, class A, class B, class Out, class Less>
__attribute__((noinline)) void merge(A a, size_t a_count, B b, size_t b_count, Out out, Less less) {
  const block_cut cut = cpp::cut_merge(a_count + b_count, Executor::threads());
  block_values<merge_block> plan(cut.blocks);
  cpp::plan_merge(a, b, {0, a_count, 0, b_count}, less, cut, 0, cut.blocks, plan.data());
  cpp::for_blocks<Executor>(cut, [&](size_t block, size_t begin, size_t /*end*/) {
    const merge_block& part = plan[block];
    cpp::merge_in_parts<false>(a + part.a_begin, part.a_count, b + part.b_begin, part.b_count, out + begin,
                               less);
  });
}

// Whether the first keys rise and fall in a short cycle, as those made with a remainder do. The processor
// then guesses all of stock's branches. The table has more than 64 rows.
template <class Table, class Less>
THRUST_EXT_FLAT_CODE bool has_cyclic_keys(Table rows, Less less) {
  std::uint64_t falls = 0;
  for (size_t row = 0; row != mask_bits; ++row) {
    falls |= std::uint64_t{cpp::comes_before(less, rows, row + 1, rows, row)} << row;
  }
  bool is_cyclic = false;
  for (size_t period = 2; period <= mask_bits / 2; ++period) {
    is_cyclic |= (falls ^ falls >> period) << period == 0;
  }
  return is_cyclic && falls != 0 && falls != UINT64_MAX;
}

// Sorts rows that are in the range on one thread, and leaves them on the `target` side.
template <class Sides, class Less>
void merge_sort_alone(const Sides& rows, size_t count, side target, Less& less) {
  if (count <= max_merge_insertion) {
    rows.insert(side::range, count, target, less);
    return;
  }
  const size_t half = count / 2;
  cpp::merge_sort_alone(rows, half, other(target), less);
  cpp::merge_sort_alone(rows + half, count - half, other(target), less);
  rows.from(other(target), [&](auto from, auto to) {
    cpp::merge_rows<true>(from, half, from + half, count - half, to, less);
  });
}

// Each thread sorts a few stretches. Then all threads merge those in pairs, level by level.
template <class Executor, class Sides, class Less>
__attribute__((noinline)) void merge_sort(const Sides& rows, size_t count, size_t least_shared, Less less) {
  const size_t threads = count < least_shared ? 1 : Executor::threads();
  // The stretches are a power of two. If the threads are not, more stretches even out their shares.
  const size_t wanted =
      smaller(smaller((threads & (threads - 1)) == 0 ? threads : 3 * threads, max_blocks), count / 256);
  size_t stretches = 1;
  side sorted_on = side::range;
  for (; stretches < wanted; stretches *= 2) {
    sorted_on = other(sorted_on);
  }
  size_t blocks_each =
      stretches > 1 && stretches < 4 * threads && 4 * stretches <= max_blocks && count >= 16 * kib * stretches
          ? 4
          : 1;
  const block_cut cut = block_cut::even(count, stretches * blocks_each);
  [[maybe_unused]] block_values<merge_block> plan(cut.blocks);
  cpp::for_blocks<Executor>(block_cut::even(stretches, stretches), [&](size_t stretch, size_t /*begin*/,
                                                                       size_t /*end*/) {
    const size_t begin = cut.begin_of(stretch * blocks_each);
    Less own = less;
    cpp::merge_sort_alone(rows + begin, cut.begin_of((stretch + 1) * blocks_each) - begin, sorted_on, own);
  });
  if constexpr (Executor::is_parallel) {
    for (; blocks_each != cut.blocks; blocks_each *= 2, sorted_on = other(sorted_on)) {
      rows.from(sorted_on, [&](auto from, auto to) {
        for (size_t first = 0; first != cut.blocks; first += 2 * blocks_each) {
          const size_t middle = cut.begin_of(first + blocks_each);
          const size_t last = first + 2 * blocks_each;
          cpp::plan_merge(from, from, {cut.begin_of(first), middle, middle, cut.begin_of(last)}, less, cut,
                          first, last, plan.data());
        }
        cpp::for_blocks<Executor>(cut, [&](size_t block, size_t begin, size_t /*end*/) {
          const merge_block& part = plan[block];
          cpp::merge_in_parts<true>(from + part.a_begin, part.a_count, from + part.b_begin, part.b_count,
                                    to + begin, less);
        });
      });
    }
  }
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
