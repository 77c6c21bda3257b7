// The fold on the host: its loop, and how threads share it.
#pragma once

#include <thrust_ext/detail/folds.h>
#include <thrust_ext/system/host/blocks.h>
#include <thrust_ext/system/host/stores.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// On one thread, stock folds up to this many elements.
inline constexpr size_t min_fold_elements = 512;
// Searching and counting with an unknown predicate gain from here on. Below, starting the threads is most of
// the time.
inline constexpr size_t min_unknown_search_elements = 16 * kib;
inline constexpr size_t min_unknown_count_elements = 512 * kib;
// Stock's parallel search looks for a match after each interval of this many elements.
inline constexpr size_t stock_search_interval = mib;
inline constexpr size_t search_turns_per_thread = 16;
inline constexpr size_t max_search_turn_bytes = 256 * kib;

template <class Fold>
using result_t = typename Fold::result;

template <class Fold, class... In>
THRUST_EXT_ALWAYS_INLINE result_t<Fold> fold_stretches(Fold& fold, size_t begin, size_t end, In... in) {
  constexpr unsigned whole = contiguous_stretch_elements;
  result_t<Fold> result = fold.start(in...);
  for (; end - begin >= whole; begin += whole) {
    (host::prefetch_input<whole, Fold::traits::is_known>(in + begin), ...);
    fold.take(result, stretch<whole>{begin}, (in + begin)...);
    if (Fold::is_final(result)) {
      return result;
    }
  }
  fold.take(result, stretch<0>{begin, static_cast<unsigned>(end - begin)}, (in + begin)...);
  return result;
}

// Folds [begin, end) on this thread. Only a known functor may get other instructions than the program's own.
template <class Fold, class... In>
THRUST_EXT_FLAT_CODE result_t<Fold> fold_run(const Fold& shared_fold, size_t begin, size_t end, In... in) {
  Fold fold = shared_fold;
  return host::fold_stretches(fold, begin, end, in...);
}

template <class Fold, class... In>
THRUST_EXT_VECTOR_CODE result_t<Fold> fold_in_vectors(Fold fold, size_t begin, size_t end, In... in) {
  const result_t<Fold> result = host::fold_stretches(fold, begin, end, in...);
  THRUST_EXT_END_VECTOR_CODE();
  return result;
}

template <class Fold, class... In>
__attribute__((noinline)) result_t<Fold> fold_part(const Fold& fold, size_t begin, size_t end, In... in) {
  if constexpr (Fold::traits::is_cheap) {
    if (runs_vector_code()) {
      return host::fold_in_vectors(fold, begin, end, in...);
    }
  }
  return host::fold_run(fold, begin, end, in...);
}

// Combines what `work(begin, end)` returns for each block.
template <class Executor, class Fold, class Work>
result_t<Fold> combine_blocks(Fold& fold, const block_cut& cut, placement where, const Work& work) {
  block_values<result_t<Fold>> results(cut.blocks);
  const auto run = [work, to = results.data()](size_t block, size_t begin, size_t end) {
    to[block] = work(begin, end);
  };
  host::for_blocks<Executor>(cut, run, false, where);
  result_t<Fold> total = results[0];
  for (size_t block = 1; block != cut.blocks; ++block) {
    total = fold.combine(total, results[block]);
  }
  return total;
}

// The threads take turns along the range, so all of them stop soon after one finds something.
template <class Executor, class Fold, class... In>
size_t search_in_turns(Fold& fold, size_t start, size_t count, size_t least_turn, In... in) {
  struct alignas(2 * line_bytes) {
    size_t next;
  } turns{start};
  const size_t threads = detail::smaller(detail::smaller(Executor::threads(), max_blocks), count - start);
  const auto work = [fold, count, least_turn, threads, next = &turns.next, in...](size_t, size_t) {
    // However a thread ends, with an exception too, the turns that are left cannot matter.
    struct end_turns {
      size_t* next;
      size_t count;
      ~end_turns() { __atomic_store_n(next, count, __ATOMIC_RELAXED); }
    } const on_exit{next, count};
    constexpr size_t longest_turn = max_search_turn_bytes / total_stored_bytes<In...>;
    size_t found = Fold::none;
    for (size_t begin = 0; !Fold::is_final(found);) {
      // A turn grows with the work done, so that what is wasted past a match stays a small part of it.
      const size_t share =
          larger(begin, smaller(count, stock_search_interval)) / (threads * search_turns_per_thread);
      const size_t length = larger(least_turn, smaller(share, longest_turn));
      begin = __atomic_fetch_add(next, length, __ATOMIC_RELAXED);
      if (begin >= count) {
        break;
      }
      found = host::fold_part(fold, begin, detail::smaller(begin + length, count), in...);
    }
    return found;
  };
  return host::combine_blocks<Executor>(fold, block_cut::even(threads, threads), placement::as_stock, work);
}

template <class Executor, class Fold, class... In>
result_t<Fold> fold_in_shares(Fold& fold, size_t count, size_t least_part, In... in) {
  const size_t threads = Executor::threads();
  size_t blocks = detail::smaller(max_blocks, count / least_part);
  blocks -= blocks > threads ? blocks % threads : 0;
  const bool is_free =
      Fold::traits::is_known && !this_processor().holds(count * total_stored_bytes<In...>, threads);
  return host::combine_blocks<Executor>(
      fold, block_cut::even(count, blocks), is_free ? placement::free : placement::as_stock,
      [fold, in...](size_t begin, size_t end) { return host::fold_part(fold, begin, end, in...); });
}

template <class Executor, class Fold, class... In>
result_t<Fold> fold_in_parallel(size_t count, Fold& fold, In... in) {
  constexpr bool is_cheap = Fold::traits::is_cheap;
  // An unknown functor may be heavy, so its work is split as finely as stock's.
  constexpr size_t least_part = is_cheap ? fold_task_bytes / total_stored_bytes<In...> : 1;
  if (is_cheap && count <= unshared_fold_tasks * least_part) {
    return host::fold_part(fold, 0, count, in...);
  }
  if constexpr (Fold::kind == fold_kind::search && is_cheap) {
    // A match this early is found before the other threads would have started.
    const size_t found = host::fold_part(fold, 0, least_part, in...);
    return Fold::is_final(found)
               ? found
               : host::search_in_turns<Executor>(fold, least_part, count, least_part, in...);
  } else {
    if constexpr (Fold::kind == fold_kind::search) {
      if (count > stock_search_interval) {
        return host::search_in_turns<Executor>(fold, 0, count, least_part, in...);
      }
    }
    return host::fold_in_shares<Executor>(fold, count, least_part, in...);
  }
}

template <class Executor>
constexpr verdict choose_fold(const fold_shape& fold) {
  const functor_shape& op = fold.functor;
  // Stock's loop ends at once on an early match, where vectors must first be set up.
  if (!Executor::is_parallel && fold.kind == fold_kind::search) {
    return leave(reason::algorithm);
  }
  if (fold.has_nested_input && (!Executor::is_parallel || fold.kind == fold_kind::extreme)) {
    return leave(reason::iterator);
  }
  if (!Executor::is_parallel && !op.is_cheap) {
    return host::leave_for(op);
  }
  if (!Executor::is_parallel) {
    // Stock's inline loop sees the literals of a longer expression, and may do less work for it.
    const bool stock_simplifies = op.gains_from_literals && op.operations > 1;
    // It also keeps the larger of two 64-bit integers sooner than vectors do.
    const bool has_slow_vectors = fold.kind == fold_kind::extreme && fold.in.bytes == 8 && !op.uses_floats;
    // With wide vectors, it counts such elements as we do.
    const bool counts_alike = stock_has_wide_vectors && fold.kind == fold_kind::sum && fold.in.bytes >= 8;
    return stock_simplifies || has_slow_vectors || counts_alike ? leave(reason::as_fast)
                                                                : detail::take(min_fold_elements + 1);
  }
  if (op.is_cheap) {
    return detail::take();
  }
  // Stock's search carries an index throughout. It counts in 64 bits, which slows only short elements.
  return fold.kind == fold_kind::search
             ? host::unless_built_for_size(detail::take(min_unknown_search_elements))
         : fold.kind == fold_kind::sum && fold.in.bytes <= 2
             ? host::unless_built_for_size(detail::take(min_unknown_count_elements))
             : host::leave_for(op);
}

template <class Executor, class Call>
struct folds : Call {
  static constexpr verdict gain = host::choose_fold<Executor>(Call::shape);

  template <class... Operands>
  static reason why_not_now(size_t /*count*/, const Operands&... /*operands*/) {
    constexpr functor_shape functor = Call::shape.functor;
    return host::why_not_beside_stock<Executor>(functor);
  }

  template <class Policy, class Fold, class... In>
  static const char* run(Policy& /*policy*/, result_t<Fold>& found, size_t count, Fold fold, In... in) {
    if constexpr (Executor::is_parallel) {
      found = host::fold_in_parallel<Executor>(count, fold, in...);
    } else {
      found = host::fold_part(fold, 0, count, in...);
    }
    if constexpr (Fold::kind == fold_kind::extreme) {
      Fold::locate(found, count, in...);
    }
    return "fold";
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
