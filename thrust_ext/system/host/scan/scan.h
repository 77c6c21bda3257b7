// Scans on the host. The first pass sums each block, the calling thread turns those sums into carries, and
// the second pass scans each block from its carry.
#pragma once

#include <thrust_ext/system/host/blocks.h>
#include <thrust_ext/system/host/fold/sums.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// The cut of a scan's first round. Where the order of the sums shows in the result, it is stock's on OpenMP,
// and on TBB it depends on the count alone.
template <class Call, class T, bool Regroups>
block_cut cut_scan(size_t count) {
  using executor = typename Call::executor;
  if constexpr (!Regroups && executor::stock_sums_in_order) {
    return block_cut::of_length(count, detail::ceil_div(count, executor::stock_scan_blocks()));
  } else {
    if (Call::functor.is_cheap && count <= max_unshared_elements) {
      return block_cut::even(count, 1);
    }
    // If threads compete for the cores, starting them for each round costs more than the cache saves.
    const size_t longest = Regroups && executor::is_crowded() ? count : ceil_div(scan_block_bytes, sizeof(T));
    // Each block's carry takes a call of the operator on one thread, so a short range has few.
    const size_t threads = Regroups ? executor::threads() : min_sum_blocks;
    const size_t fewest = executor::stock_is_static ? threads : blocks_for(threads);
    const size_t blocks = detail::smaller(max_sum_blocks<T>, round_up(ceil_div(count, longest), fewest));
    const size_t length =
        detail::larger(Call::functor.is_cheap ? min_block_elements : 1, ceil_div(count, blocks));
    return block_cut::of_length(smaller(count, blocks * smaller(length, longest)), smaller(length, longest));
  }
}

template <class Call, scan_kind Kind, bool Regroups, class Adder, class In, class Out,
          class T = typename Adder::sum>
__attribute__((noinline)) void scan(size_t count, Adder adder, std::optional<T> carry, In in, Out out) {
  using executor = typename Call::executor;
  const block_cut whole = host::cut_scan<Call, T, Regroups>(count);
  if (whole.blocks == 1 || ((Regroups || executor::stock_scans_in_a_team) && executor::threads() == 1)) {
    host::scan_block<Kind>(adder, host::pointer_to(carry), in, out, count);
    return;
  }
  block_values<std::optional<T>> values(whole.blocks);
  std::optional<T>* const sums = values.data();
  for (size_t start = 0; start < count; start += whole.count) {
    const block_cut cut = block_cut::of_length(smaller(whole.count, count - start), whole.length);
    const In from = detail::advanced(in, start);
    const Out to = detail::advanced(out, start);
    const auto scan_from = [=](const std::optional<T>& into, size_t begin, size_t end) {
      return host::scan_block<Kind>(adder, host::pointer_to(into), detail::advanced(from, begin),
                                    detail::advanced(to, begin), end - begin);
    };
    // A block whose carry is known already needs no second pass. That saves a heavy operator's work where
    // idle threads can help the others.
    constexpr bool scans_early = Regroups && !Call::functor.is_cheap && !executor::stock_is_static;
    size_t scanned = 0;
    host::for_blocks<executor>(cut, [=, &scanned, &carry](size_t block, size_t begin, size_t end) {
      if (scans_early && __atomic_load_n(&scanned, __ATOMIC_ACQUIRE) == block) {
        carry = scan_from(carry, begin, end);
        __atomic_store_n(&scanned, block + 1, __ATOMIC_RELEASE);
      } else {
        host::fold_block<Call>(sums[block], adder, static_cast<const T*>(nullptr),
                               detail::advanced(from, begin), end - begin);
      }
    });
    for (size_t block = scanned; block != cut.blocks; ++block) {
      T next = adder.join(host::pointer_to(carry), *sums[block]);
      sums[block] = std::exchange(carry, std::move(next));
    }
    host::for_blocks<executor>(cut, [=](size_t block, size_t begin, size_t end) {
      if (block >= scanned) {
        scan_from(sums[block], begin, end);
      }
    });
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
