// The fold on the host: its loop, and how threads share it.
#pragma once

#include <thrust_ext/detail/fold/stretch.h>
#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cpp/float_mode.h>
#include <thrust_ext/system/cpp/map_loops.h>
#include <thrust_ext/system/cpp/sequential.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {
namespace cpp {

template <class Fold>
using result_t = typename Fold::result;

template <class Fold, class... In>
THRUST_EXT_ALWAYS_INLINE result_t<Fold> fold_stretches(Fold& fold, size_t begin, size_t end, In... in) {
  constexpr unsigned whole = contiguous_stretch_elements;
  const bool prefetches = (end - begin) * total_stored_bytes<In...> > prefetch_distance_bytes &&
                          this_processor().gains_from_read_prefetches;
  result_t<Fold> result = fold.start(in...);
  for (; end - begin >= whole; begin += whole) {
    if (prefetches) {
      (cpp::prefetch_input<whole>(in + begin), ...);
    }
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
  return cpp::fold_stretches(fold, begin, end, in...);
}

template <class Fold, class... In>
THRUST_EXT_VECTOR_CODE result_t<Fold> fold_in_vectors(Fold fold, size_t begin, size_t end, In... in) {
  return cpp::fold_stretches(fold, begin, end, in...);
}

template <class Fold, class... In>
result_t<Fold> fold_part(const Fold& fold, size_t begin, size_t end, In... in) {
  if constexpr (Fold::traits::is_cheap) {
    if (runs_vector_code()) {
      return cpp::fold_in_vectors(fold, begin, end, in...);
    }
  }
  return cpp::fold_run(fold, begin, end, in...);
}

// Has the threads call `work(first, last)` on parts of [0, parts), and combines what it returns. `nothing` is
// the result of no elements. It stands for the calls that never happen because a TBB task was cancelled.
template <class Executor, class Fold, class Work>
result_t<Fold> combine_parts(Fold& fold, result_t<Fold> nothing, size_t parts, placement where,
                             const Work& work) {
  result_t<Fold> results[max_fold_parts];
  for (size_t part = 0; part != parts; ++part) {
    results[part] = nothing;
  }
  const auto run = [work, to = &results[0]](size_t first, size_t last) { to[first] = work(first, last); };
  Executor::split(parts, 1, run, where);
  result_t<Fold> total = nothing;
  for (size_t part = 0; part != parts; ++part) {
    total = fold.combine(total, results[part]);
  }
  return total;
}

// The threads take turns along the range, so all of them stop soon after one finds something.
template <class Executor, class Fold, class... In>
size_t search_in_turns(Fold& fold, size_t start, size_t count, size_t least_turn, In... in) {
  struct alignas(2 * line_bytes) {
    size_t next;
  } turns{start};
  const size_t threads = detail::smaller(detail::smaller(Executor::threads(), max_fold_parts), count - start);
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
      found = cpp::fold_part(fold, begin, detail::smaller(begin + length, count), in...);
    }
    return found;
  };
  return cpp::combine_parts<Executor>(fold, Fold::none, threads, placement::as_stock, work);
}

template <class Executor, class Fold, class... In>
result_t<Fold> fold_in_shares(Fold& fold, size_t count, size_t least_part, In... in) {
  const size_t threads = Executor::threads();
  size_t parts = detail::smaller(max_fold_parts, count / least_part);
  parts -= parts > threads ? parts % threads : 0;
  const bool is_free =
      Fold::traits::is_known && !this_processor().holds(count * total_stored_bytes<In...>, threads);
  return cpp::combine_parts<Executor>(
      fold, fold.start(in...), parts, is_free ? placement::free : placement::as_stock,
      [fold, count, parts, in...](size_t first, size_t last) {
        return cpp::fold_part(fold, count * first / parts, count * last / parts, in...);
      });
}

}  // namespace cpp

template <class Executor, class Fold, class... In>
struct folder<cpp::host_system<Executor>, Fold, In...> {
  using traits = typename Fold::traits;
  using result = typename Fold::result;
  static constexpr size_t element_bytes = total_stored_bytes<In...>;
  // Stock's inline loop sees the literals of a longer expression, and may do less work for it. It also keeps
  // the larger of two 64-bit integers sooner than vectors do.
  static constexpr bool beats_inline_loop =
      traits::is_cheap && !(traits::gains_from_literals && traits::operations > 1) &&
      !(Fold::kind == fold_kind::extreme && element_bytes == 8 && !traits::uses_floats);
  // Stock counts in 64 bits, which slows only short elements, and its search carries an index throughout.
  static constexpr bool beats_reduction = traits::is_cheap || Fold::kind == fold_kind::search ||
                                          (Fold::kind == fold_kind::sum && element_bytes <= 2);
  static constexpr bool suits_functor = cpp::rounds_as_stock<traits> &&
                                        !(Fold::kind == fold_kind::extreme && (is_nested<In> || ...)) &&
                                        (Executor::is_parallel ? beats_reduction : beats_inline_loop);
  static constexpr bool takes_every_size = Executor::is_parallel && traits::is_cheap && !traits::uses_floats;

  template <class Policy>
  static THRUST_EXT_ALWAYS_INLINE bool try_fold(const char* algorithm, Policy& /*policy*/, result& folded,
                                                size_t count, Fold& fold, In... in) {
    if constexpr (Executor::is_parallel) {
      if ((!traits::is_cheap && count < min_unknown_count) || !cpp::suits_float_state<traits>()) {
        return false;
      }
      folded = fold_in_parallel(algorithm, count, fold, in...);
    } else if (__builtin_expect(count <= cpp::min_fold_elements, 1) || !cpp::suits_float_state<traits>()) {
      return false;
    } else if constexpr (Fold::kind == fold_kind::search) {
      if (!finds_early(folded, fold, in...)) {
        folded = fold_alone(algorithm, cpp::min_fold_elements, count, fold, in...);
      }
    } else {
      folded = fold_alone(algorithm, 0, count, fold, in...);
    }
    if constexpr (Fold::kind == fold_kind::extreme) {
      Fold::settle(folded, in...);
    }
    return true;
  }

 private:
  // An unknown functor may be heavy, so its work is split as finely as stock's.
  static constexpr size_t least_part = traits::is_cheap ? cpp::fold_task_bytes / element_bytes : 1;
  static constexpr size_t max_unshared = traits::is_cheap ? cpp::unshared_fold_tasks * least_part : 1;

  static constexpr size_t min_unknown_count =
      Fold::kind == fold_kind::search ? cpp::min_unknown_search_elements : cpp::min_unknown_count_elements;

  static void trace_call(const char* algorithm, size_t count) {
    detail::trace(algorithm, Executor::name, count * element_bytes, "fold");
  }

  // An inline loop starts each search, so that an early match costs no more than on stock. It tests four
  // elements a round, because the place of a shorter loop in memory can halve its speed.
  static THRUST_EXT_ALWAYS_INLINE bool finds_early(size_t& index, Fold& fold, In... in) {
    for (index = 0; index != cpp::min_fold_elements; ++index) {
      if (fold.is_sought(index, in...) || fold.is_sought(++index, in...) || fold.is_sought(++index, in...) ||
          fold.is_sought(++index, in...)) {
        return true;
      }
    }
    return false;
  }

  __attribute__((noinline)) static result fold_alone(const char* algorithm, size_t begin, size_t count,
                                                     Fold fold, In... in) {
    trace_call(algorithm, count);
    return cpp::fold_part(fold, begin, count, in...);
  }

  static result fold_in_parallel(const char* algorithm, size_t count, Fold& fold, In... in) {
    trace_call(algorithm, count);
    if (count <= max_unshared) {
      return cpp::fold_part(fold, 0, count, in...);
    }
    if constexpr (Fold::kind == fold_kind::search) {
      if constexpr (traits::is_cheap) {
        // A match this early is found before the other threads would have started.
        const result found = cpp::fold_part(fold, 0, least_part, in...);
        return Fold::is_final(found)
                   ? found
                   : cpp::search_in_turns<Executor>(fold, least_part, count, least_part, in...);
      } else if (count > cpp::stock_search_interval) {
        return cpp::search_in_turns<Executor>(fold, 0, count, least_part, in...);
      }
    }
    if constexpr (Fold::kind != fold_kind::search || !traits::is_cheap) {
      return cpp::fold_in_shares<Executor>(fold, count, least_part, in...);
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
