// Reductions on the host. Each block is summed, and the calling thread adds those sums in order.
#pragma once

#include <thrust_ext/system/host/blocks.h>
#include <thrust_ext/system/host/fold/sums.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

enum class sum_order : std::uint8_t {
  // No order shows in the result.
  any,
  // Stock's on OpenMP, which is the same on every run.
  as_stock,
  // The others are for TBB, and depend on the count alone.
  in_blocks,
  in_pairs,
  // For the larger or smaller of floats. Every block starts from the initial value, because a block that
  // started from a NaN would hide its other terms.
  from_init,
};

// How many blocks a reduction that several threads share has.
template <class Call, class T>
size_t reduce_blocks(size_t count, size_t least_block) {
  using executor = typename Call::executor;
  // An unknown functor may be heavy, so even a short range gets many blocks.
  const size_t for_short_range =
      smaller(max_short_sum_blocks, larger(min_sum_blocks, count / min_sum_blocks));
  const size_t wanted = Call::functor.is_cheap ? count / (least_block / blocks_per_thread)
                                               : larger(for_short_range, count / min_block_elements);
  const size_t blocks = detail::smaller(wanted, max_sum_blocks<T>);
  if constexpr (executor::stock_is_static) {
    const size_t threads = executor::threads();
    return blocks > threads ? blocks - blocks % threads : threads;
  } else {
    return blocks;
  }
}

// No block starts in the middle of a pair, or in a long range of a tile, whose terms may cancel.
inline block_cut cut_between_pairs(size_t count, size_t blocks) {
  const size_t length = ceil_div(count, blocks);
  return block_cut::of_length(count,
                              round_up(length, length >= 8 * sum_tile_elements ? sum_tile_elements : 2));
}

// The result is in `total`, which starts as the initial value.
template <class Call, sum_order Order, class Adder, class In, class T>
__attribute__((noinline)) void reduce(size_t count, Adder adder, T& total, In in) {
  using executor = typename Call::executor;
  constexpr size_t least_block =
      detail::larger(4, fold_task_bytes / detail::larger(sizeof(T), stored_bytes<In>));
  // A chain of floating-point sums takes several times as long as a loop in vectors.
  constexpr bool is_chain = Order != sum_order::any && Order != sum_order::in_pairs;
  // With one stored element to a block, the threads would have no functor to call.
  const bool is_short = Call::functor.is_cheap ? count <= (is_chain ? 1 : unshared_fold_tasks) * least_block
                                               : std::is_pointer_v<In> && count <= min_sum_blocks;
  size_t blocks = 1;
  if constexpr (Order == sum_order::as_stock) {
    blocks = executor::stock_reduce_blocks();
  } else if (!is_short) {
    blocks = host::reduce_blocks<Call, T>(count, least_block);
  }
  const block_cut cut = Order == sum_order::any || Order == sum_order::as_stock
                            ? block_cut::even(count, blocks)
                            : cut_between_pairs(count, blocks);
  block_values<std::optional<T>> values(cut.blocks);
  std::optional<T>* const sums = values.data();
  const T* const start = Order == sum_order::from_init ? __builtin_addressof(total) : nullptr;
  const auto sum_block = [=](size_t block, size_t begin, size_t end) {
    if constexpr (Order == sum_order::in_pairs) {
      static_cast<void>(start);
      host::fold_block_in_pairs<Call>(sums[block], adder, detail::advanced(in, begin), end - begin);
    } else {
      host::fold_block<Call>(sums[block], adder, start, detail::advanced(in, begin), end - begin);
    }
  };
  // Parts stay with their threads only where that keeps them in a cache.
  const bool is_free =
      !is_short && (count < min_placed_elements ||
                    (Order == sum_order::any && Call::functor.is_known &&
                     !this_processor().holds(count * stored_bytes<In>, executor::threads())));
  host::for_blocks<executor>(cut, sum_block, is_short, is_free ? placement::free : placement::as_stock);
  // Stock adds the initial value first on OpenMP, and last on TBB.
  T& running = executor::stock_sums_in_order ? total : *sums[0];
  for (size_t block = executor::stock_sums_in_order ? 0 : 1; block != cut.blocks; ++block) {
    running = adder.add(running, *sums[block]);
  }
  if constexpr (!executor::stock_sums_in_order) {
    total = adder.add(total, running);
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
