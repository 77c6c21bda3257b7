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

// The result is in `total`, which starts as the initial value. A short range stays on this thread.
template <class Call, sum_order Order, class Adder, class In, class T>
void reduce(const block_cut& cut, bool is_short, placement where, Adder adder, T& total, In in) {
  block_values<std::optional<T>> values(cut.blocks);
  std::optional<T>* const sums = values.data();
  const T* const start = Order == sum_order::from_init ? __builtin_addressof(total) : nullptr;
  const auto sum_block = [=](size_t block, size_t begin, size_t end) {
    host::fold_block<Call, Order == sum_order::in_pairs>(sums[block], adder, start,
                                                         detail::advanced(in, begin), end - begin);
  };
  host::for_blocks<typename Call::executor>(cut, sum_block, is_short, where);
  constexpr bool adds_init_first = Order == sum_order::as_stock;
  T& running = adds_init_first ? total : *sums[0];
  for (size_t block = adds_init_first ? 0 : 1; block != cut.blocks; ++block) {
    running = adder.add(running, *sums[block]);
  }
  if constexpr (!adds_init_first) {
    total = adder.add(total, running);
  }
}

template <class Call, sum_order Order>
struct reductions : on_blocks<Call, true, false> {
  using base = on_blocks<Call, true, false>;
  using executor = typename Call::executor;
  // Stock's sums vary from run to run on TBB, so there all are ours, and have one order.
  static constexpr bool fixes_order = Order != sum_order::any && Order != sum_order::as_stock;
  // On TBB, stock adds the blocks' sums in parallel too, which suits a heavy operator on a short range.
  static constexpr verdict gain = fixes_order || executor::stock_sums_in_order ? take() : base::gain;

  template <class... Operands>
  static reason why_not_now(size_t count, const Operands&... /*operands*/) {
    if constexpr (fixes_order) {
      constexpr functor_shape functor = Call::functor;
      // On one thread, stock's sums do not vary.
      return !host::suits_float_state(functor)
                 ? reason::rounding
                 : detail::unless(executor::threads() > 1 || detail::may_reorder(), reason::order);
    } else {
      return base::why_not_now(count);
    }
  }

  template <class Policy, class T, class Op, class In>
  __attribute__((noinline)) static const char* run(Policy& /*policy*/, T& total, size_t count, Op op, In in) {
    constexpr size_t least_block =
        detail::larger(4, fold_task_bytes / detail::larger(sizeof(T), stored_bytes<In>));
    // A chain of floating-point sums takes several times as long as a loop in vectors.
    constexpr bool is_chain = Order != sum_order::any && Order != sum_order::in_pairs;
    // With so few elements each block would hold one, so the caller would do every addition anyway.
    const bool is_short = Call::functor.is_cheap ? count <= (is_chain ? 1 : unshared_fold_tasks) * least_block
                                                 : std::is_pointer_v<In> && count <= min_sum_blocks;
    size_t blocks = 1;
    if constexpr (Order == sum_order::as_stock) {
      blocks = executor::stock_reduce_blocks();
    } else if (!is_short) {
      blocks = host::reduce_blocks<Call, T>(count, least_block);
    }
    // Parts stay with their threads only where that keeps them in a cache.
    const bool is_free = !is_short && Order == sum_order::any && Call::functor.is_known &&
                         !this_processor().holds(count * stored_bytes<In>, executor::threads());
    const auto shared = host::for_threads<executor, Call::functor.is_known>(op);
    host::reduce<Call, Order>(fixes_order ? cut_between_pairs(count, blocks) : block_cut::even(count, blocks),
                              is_short, is_free ? placement::free : placement::as_stock,
                              adder<T, plain_t<decltype(shared)>, false>{shared}, total, in);
    return "blocks";
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
