// Which calls are faster than on stock on the host, and from what size.
#pragma once

#include <thrust_ext/system/host/executors/serial.h>
#include <thrust_ext/system/host/float_mode.h>
#include <thrust_ext/system/host/stores.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// On one thread, the compiler fits stock's loop to a short fill.
template <class Executor>
constexpr verdict choose(host_system<Executor> /*system*/, const fill_shape& fill) {
  return detail::take(path::usual, Executor::is_parallel
                                       ? 1
                                       : max_inline_fill_bytes(fill.element_bytes) / fill.element_bytes + 1);
}

// Stock's threads share out even a few elements, which takes longer than a cheap functor does.
constexpr verdict choose_array_map(bool is_parallel, const map_shape& map) {
  // A gather is bound by its loads, and the buffer of a streamed output costs it up to a fifth.
  if (map.out_bytes > line_bytes || map.is_gather) {
    return leave(reason::as_fast);
  }
  // Nearly all of the time then goes to reading, which stock does as well.
  if (map.in.bytes > 8 * map.out_bytes) {
    return leave(reason::as_fast);
  }
  if (is_parallel && map.functor.is_cheap) {
    return detail::take(path::vectors);
  }
  if (map.functor.is_cheap) {
    // Stock's loop steps a counter or repeats a constant as well as ours: it may even become a memset.
    const bool gains_in_cache =
        map.inputs != 0 && (map.reads_only_memory || map.narrows_index) && !stock_has_wide_vectors;
    return map.functor.gains_from_literals
               ? leave(reason::as_fast)
               : detail::take(gains_in_cache ? path::vectors : path::streamed_vectors,
                              min_map_bytes / map.out_bytes);
  }
  // A functor of the index gains little, and loses if it reads the output through a pointer of its own.
  const bool may_stream = is_parallel && map.in.bytes != 0 && map.has_movable_result;
  return may_stream ? detail::take(path::streamed, result_buffer_bytes / map.out_bytes)
                    : leave(reason::functor);
}

template <class Executor>
constexpr verdict choose(host_system<Executor> /*system*/, const map_shape& map) {
  if (!Executor::is_parallel && (map.out_bytes == 0 || map.has_nested_input)) {
    return leave(map.out_bytes == 0 ? reason::algorithm : reason::iterator);
  }
  if (!rounds_as_stock(map.functor) || is_optimised_for_size) {
    return detail::leave(Executor::is_parallel || map.functor.is_known ? reason::flags : reason::functor);
  }
  // An unknown functor may look at only one part of a zip, and we would fetch them all.
  if (!map.functor.is_known && map.in.runs > 3 && map.out_bytes != 0) {
    return leave(reason::functor);
  }
  if (map.out_bytes != 0) {
    return host::choose_array_map(Executor::is_parallel, map);
  }
  // A loop with no output is stock's own. On TBB it gains if its parts stay with their threads.
  if (!Executor::stock_is_static) {
    return detail::take(path::usual, min_placed_elements);
  }
  // Stock's OpenMP threads share the iterators, so they must read them again after each byte that the functor
  // stores. Ours have copies.
  const bool visits_bytes = Executor::stock_shares_functor && map.in.widest_bytes == 1 && map.in.bytes > 1;
  return visits_bytes ? detail::take(path::usual, map.functor.is_cheap ? 1 : min_unknown_loop_elements)
                      : leave(reason::as_fast);
}

// An unknown functor may be heavy, so its work is split as finely as stock's.
constexpr size_t grain_of(const map_shape& map) {
  return map.functor.is_cheap
             ? map_task_bytes / (larger(1, map.out_bytes + map.in.bytes) * larger(1, map.functor.operations))
             : 1;
}

// Whether a map pays, now that its size and its kind of store are known.
template <class Executor>
THRUST_EXT_ALWAYS_INLINE bool pays_with(path way, const map_shape& map, store_kind kind, size_t count) {
  // On TBB, a transform in the cache gains if its parts stay with their threads.
  if (Executor::is_parallel && !Executor::stock_is_static && map.out_bytes != 0 &&
      count >= min_placed_elements) {
    return true;
  }
  // A cheap call that one thread does is over before stock's threads would have started.
  const bool is_short = way == path::streamed && map.functor.is_cheap && count <= grain_of(map);
  return (way != path::streamed && way != path::streamed_vectors) || leaves_cache(kind) || is_short;
}

template <class Executor>
constexpr verdict choose(host_system<Executor> /*system*/, const fold_shape& fold) {
  const functor_shape& op = fold.functor;
  // Stock's loop ends at once on an early match, where vectors must first be set up.
  if (!Executor::is_parallel && fold.kind == fold_kind::search) {
    return leave(reason::algorithm);
  }

  if (fold.has_nested_input && (!Executor::is_parallel || fold.kind == fold_kind::extreme)) {
    return leave(reason::iterator);
  }
  if (!Executor::is_parallel && !op.is_cheap) {
    return leave(reason::functor);
  }
  if (!rounds_as_stock(op) || (is_optimised_for_size && !op.is_cheap)) {
    return leave(reason::flags);
  }
  if (!Executor::is_parallel) {
    // Stock's inline loop sees the literals of a longer expression, and may do less work for it.
    const bool stock_simplifies = op.gains_from_literals && op.operations > 1;
    // It also keeps the larger of two 64-bit integers sooner than vectors do.
    const bool has_slow_vectors = fold.kind == fold_kind::extreme && fold.in.bytes == 8 && !op.uses_floats;
    return stock_simplifies || has_slow_vectors ? leave(reason::as_fast)
                                                : detail::take(path::usual, min_fold_elements + 1);
  }
  if (op.is_cheap) {
    return detail::take(path::usual);
  }
  // Stock's search carries an index throughout. It counts in 64 bits, which slows only short elements.
  return fold.kind == fold_kind::search ? detail::take(path::usual, min_unknown_search_elements)
         : fold.kind == fold_kind::sum && fold.in.bytes <= 2
             ? detail::take(path::usual, min_unknown_count_elements)
             : leave(reason::functor);
}

template <class Executor>
constexpr verdict choose(host_system<Executor> /*system*/, const block_shape& call) {
  if (!rounds_as_stock(call.functor)) {
    return leave(reason::flags);
  }
  if (call.stock_is_parallel) {
    return detail::take(path::usual, call.functor.is_cheap ? 1 : min_unknown_block_elements);
  }
  return detail::take(path::usual, min_shared_elements);
}

template <class Executor>
constexpr verdict choose(host_system<Executor> /*system*/, const sort_shape& sort) {
  if (sort.by_radix) {
    return detail::take(path::usual,
                        sort.has_compound_keys && !Executor::stock_is_static ? min_radix_zip_elements : 1);
  }
  if (!rounds_as_stock(sort.less)) {
    return leave(reason::flags);
  }
  // On one thread, stock wins wherever the processor guesses its branches.
  if (!Executor::is_parallel) {
    return leave(reason::functor);
  }
  // In a shorter range the processor can learn stock's branches, and on OpenMP stock shares out a heavy
  // comparator.
  return detail::take(path::usual, min_shared_merge_elements);
}

// In an arena or a team of one thread, stock's parallel algorithms call an unknown functor in order.
template <class Executor>
THRUST_EXT_ALWAYS_INLINE bool is_in_order_on_stock(const functor_shape& functor) {
  return !functor.is_known && Executor::threads() == 1;
}

// What only the run can show of a call on blocks.
template <class Executor>
reason why_not_now(const block_shape& call) {
  if (!host::suits_float_state(call.functor)) {
    return reason::rounding;
  }
  if (call.stock_is_parallel) {
    return detail::unless(!host::is_in_order_on_stock<Executor>(call.functor), reason::threads);
  }
  return detail::unless(Executor::threads() > (call.repeats_work ? 2 : 1) && Executor::may_add_threads(),
                        reason::threads);
}

}  // namespace detail::host

namespace detail {
using host::choose;
}  // namespace detail
THRUST_EXT_NAMESPACE_END
