// Scans on the host. The first pass sums each block, the calling thread turns those sums into carries, and
// the second pass scans each block from its carry.
#pragma once

#include <thrust_ext/system/host/blocks.h>
#include <thrust_ext/system/host/fold/sums.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// A long range is taken in laps of such blocks, so that the second pass finds its elements in the cache.
inline constexpr size_t scan_block_bytes = 64 * kib;
// Stock's parallel OpenMP scans run on one thread below this.
inline constexpr size_t stock_min_shared_scan = 1024;

// The cut of a scan's first lap. Where the order of the sums shows in the result, it is stock's on OpenMP,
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
    // If threads compete for the cores, starting them for each lap costs more than the cache saves.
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

// `whole` is the cut of the first lap. With `ScansEarly`, a block whose carry is known already has one pass.
template <class Call, scan_kind Kind, bool ScansEarly, class Adder, class In, class Out,
          class T = typename Adder::sum>
void scan(size_t count, const block_cut& whole, Adder adder, std::optional<T> carry, In in, Out out) {
  using executor = typename Call::executor;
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
    size_t scanned = 0;
    host::for_blocks<executor>(cut, [=, &scanned, &carry](size_t block, size_t begin, size_t end) {
      if (ScansEarly && __atomic_load_n(&scanned, __ATOMIC_ACQUIRE) == block) {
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

// `Regroups` says that the sums have the same bits in any grouping.
template <class Call, class T, scan_kind Kind, bool Regroups>
struct scans
    : on_blocks<Call, Call::system::stock_scans_in_parallel, !Call::system::stock_scans_in_parallel, 3> {
  using base = typename scans::on_blocks;
  using executor = typename Call::executor;
  static constexpr bool stock_is_parallel = Call::system::stock_scans_in_parallel;
  // Stock's parallel OpenMP scans are wrong if the team is short, so all of those are ours.
  static constexpr bool mends = executor::stock_scans_in_a_team;
  // They cut a range alike on every run, and the program's code may rely on that.
  static constexpr bool regroups = Regroups && !(mends && Call::has_program_code);
  // On TBB, stock's sums vary from run to run. So all of those are ours too, and have one order.
  static constexpr bool fixes_order = stock_is_parallel && !regroups;
  static constexpr verdict gain = mends         ? take(stock_min_shared_scan)
                                  : fixes_order ? take()
                                  : regroups    ? base::gain
                                                : leave(reason::rounding);

  template <class Op, class Init, class In, class Out>
  static reason why_not_now(size_t count, const Op& /*op*/, const Init& /*init*/, const In& in,
                            const Out& out) {
    if constexpr (mends) {
      return detail::unless(executor::stock_scan_blocks() > 1, reason::threads);
    } else {
      if (const reason why = base::why_not_now(count); why != reason::none) {
        return why;
      }
      // TBB's scan stays in order until a worker has come to help, which in a short range none may do.
      if (stock_is_parallel && Call::has_program_code && count < min_shared_elements &&
          !detail::may_reorder()) {
        return reason::order;
      }
      const bool stock_is_steady = fixes_order && executor::threads() == 1 && !detail::is_pure();
      return detail::overlap_out_of_step(out, in, count) ? reason::overlap
                                                         : detail::unless(!stock_is_steady, reason::threads);
    }
  }

  template <class Policy, class Op, class Init, class In, class Out>
  __attribute__((noinline)) static const char* run(Policy& /*policy*/, size_t /*found*/, size_t count,
                                                   const Op& op, const Init& init, In in, Out out) {
    const adder<T, Op, Kind == scan_kind::exclusive && !stock_is_parallel> sums{op};
    const std::optional<T> carry = host::carry_from<T>(init);
    const block_cut cut = host::cut_scan<Call, T, regroups>(count);
    if (cut.blocks == 1 || ((regroups || mends) && executor::threads() == 1)) {
      host::scan_block<Kind>(sums, host::pointer_to(carry), in, out, count);
    } else {
      // Saving a heavy operator's second pass pays where idle threads can help the others.
      host::scan<Call, Kind, regroups && !Call::functor.is_cheap && !executor::stock_is_static>(
          count, cut, sums, carry, in, out);
    }
    return "blocks";
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
