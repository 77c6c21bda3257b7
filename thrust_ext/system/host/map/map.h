// The map on the host: what only the run can show, and how threads share the work.
#pragma once

#include <thrust_ext/system/host/blocks.h>
#include <thrust_ext/system/host/map/loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// On one thread, a smaller output is written by stock's own loop, which the compiler fits to the call.
inline constexpr size_t min_map_bytes = stock_has_wide_vectors ? min_mapped_share_bytes : 2 * kib;

// On TBB, fewer elements gain nothing by staying with their threads.
inline constexpr size_t min_placed_elements = 512;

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
    return detail::take(1, path::vectors);
  }
  if (map.functor.is_cheap) {
    // Stock's loop steps a counter or repeats a constant as well as ours: it may even become a memset.
    const bool gains_in_cache =
        map.inputs != 0 && (map.reads_only_memory || map.narrows_index) && !stock_has_wide_vectors;
    return map.functor.gains_from_literals
               ? leave(reason::as_fast)
               : detail::take(min_map_bytes / map.out_bytes,
                              gains_in_cache ? path::vectors : path::streamed_vectors);
  }
  // A functor of the index gains little, and loses if it reads the output through a pointer of its own.
  const bool may_stream = is_parallel && map.in.bytes != 0 && map.has_movable_result;
  return may_stream ? detail::take(result_buffer_bytes / map.out_bytes, path::streamed)
                    : host::leave_for(map.functor);
}

template <class Executor>
constexpr verdict choose_map(const map_shape& map) {
  if (!Executor::is_parallel && (map.out_bytes == 0 || map.has_nested_input)) {
    return leave(map.out_bytes == 0 ? reason::algorithm : reason::iterator);
  }
  // An unknown functor may look at only one part of a zip, and we would fetch them all.
  if (!map.functor.is_known && map.in.runs > 3 && map.out_bytes != 0) {
    return leave(reason::functor);
  }
  if (map.out_bytes != 0) {
    return host::unless_built_for_size(host::choose_array_map(Executor::is_parallel, map));
  }
  // A loop with no output is stock's own. On TBB it gains, because its parts stay with their threads.
  return Executor::stock_is_static ? leave(reason::as_fast)
                                   : host::unless_built_for_size(detail::take(min_placed_elements));
}

// Less than this takes about as long as handing it to another thread. Bytes count once for each operation.
inline constexpr size_t map_task_bytes = 64 * kib;

// An unknown functor may be heavy, so its work is split as finely as stock's.
constexpr size_t grain_of(const map_shape& map) {
  return map.functor.is_cheap
             ? map_task_bytes / (larger(1, map.out_bytes + map.in.bytes) * larger(1, map.functor.operations))
             : 1;
}

template <class Out, class Operand>
bool is_same_array([[maybe_unused]] const Out& out, [[maybe_unused]] const Operand& operand) {
  if constexpr (std::is_pointer_v<Out> && points_to<std::remove_pointer_t<Out>, Operand>) {
    return operand == out;
  } else {
    return false;
  }
}

template <class Executor, class Call>
struct maps : Call {
  static constexpr verdict gain = host::choose_map<Executor>(Call::shape);

  template <class Out, class Op, class... In>
  static reason why_not_now(size_t count, const Out& out, const Op& /*op*/, const In&... in) {
    if (Call::shape.narrows_index && count > INT32_MAX) {
      return reason::element;
    }
    if (((detail::overlap(out, in, count) && !host::is_same_array(out, in)) || ...)) {
      return reason::overlap;
    }
    if (Call::shape.out_bytes == 0 && Executor::is_crowded()) {
      return reason::threads;
    }
    if (gains_only_by_stores(count)) {
      const size_t bytes = count * stored_bytes<Out>;
      if (!host::suits_streaming<Executor>(bytes) && !host::suits_mapping_ahead<Executor>(bytes)) {
        return reason::cached;
      }
      if (is_in_place(out, in...)) {
        return reason::as_fast;
      }
    }
    constexpr functor_shape functor = Call::shape.functor;
    return host::why_not_beside_stock<Executor>(functor);
  }

  template <class Policy, class Out, class Op, class... In>
  __attribute__((noinline)) static const char* run(Policy& /*policy*/, std::ptrdiff_t /*found*/, size_t count,
                                                   Out out, Op op, In... in) {
    store_kind kind = store_kind::cached;
    if constexpr (std::is_pointer_v<Out>) {
      kind = is_in_place(out, in...)
                 ? kind
                 : host::choose_stores<Executor>(out, count * sizeof(*out), count * sizeof(*out));
    }
    const auto work = [kind, out, op = host::for_threads<Executor, is_known>(op), in...](size_t begin,
                                                                                         size_t end) {
      const store_fence fence(kind);
      map_part(kind, out, begin, end, op, in...);
    };
    // An unknown functor may keep state for each thread.
    Executor::split(count, grain, work,
                    is_known && kind == store_kind::streamed ? placement::free : placement::as_stock);
    return name_of(kind);
  }

 private:
  static constexpr bool is_known = Call::shape.functor.is_known;
  static constexpr size_t grain = host::grain_of(Call::shape);

  // On TBB, a transform that fits the cores' own caches gains too, because its parts stay with their threads.
  static bool gains_only_by_stores(size_t count) {
    const bool keeps_parts = Executor::is_parallel && !Executor::stock_is_static &&
                             count >= min_placed_elements &&
                             count * (Call::shape.in.bytes + Call::shape.out_bytes) <=
                                 Executor::threads() * near_cache_bytes_per_thread &&
                             !Executor::is_crowded();
    return (gain.way == path::streamed || gain.way == path::streamed_vectors) && !keeps_parts;
  }

  // An output that is also an input is in the cache already, so streaming it would save no read.
  template <class Out, class... In>
  static bool is_in_place([[maybe_unused]] const Out& out, const In&... in) {
    return (host::is_same_array(out, in) || ...);
  }

  template <class Out, class Op, class... In>
  THRUST_EXT_ALWAYS_INLINE static void map_part([[maybe_unused]] store_kind kind, const Out& out,
                                                size_t begin, size_t end, const Op& op, const In&... in) {
    if constexpr (std::is_pointer_v<Out>) {
      host::write_in_steps(kind == store_kind::untouched, out, begin, end, [&](size_t from, size_t to) {
        host::map_run<gain.way != path::streamed>(kind, out + from, to - from, op,
                                                  detail::advanced(in, from)...);
      });
    } else {
      host::run_loop<is_known>([&] {
        size_t visited = 0;
        Op own_op = op;
        host::map_elements(out, end - begin, visited, own_op, detail::advanced(in, begin)...);
      });
    }
  }
};

__attribute__((noinline)) inline const char* copy_long(byte* out, const byte* in, size_t bytes) {
  const bool maps_ahead = host::is_untouched(out, bytes);
  host::write_in_steps(maps_ahead, out, 0, bytes,
                       [=](size_t begin, size_t end) { std::memcpy(out + begin, in + begin, end - begin); });
  return maps_ahead ? "untouched" : "memcpy";
}

// A copy of bytes on one thread. Stock's is a memmove, which only an output of new pages can improve on.
template <size_t ElementBytes>
struct byte_copies {
  static constexpr size_t element_bytes = ElementBytes;
  static constexpr verdict gain =
      THRUST_EXT_X86 ? take(ceil_div(min_mapped_share_bytes, ElementBytes)) : leave(reason::as_fast);

  template <class T>
  static reason why_not_now(size_t count, T* out, const T* in) {
    return detail::unless(!detail::overlap(out, in, count), reason::overlap);
  }

  template <class Policy, class T>
  static const char* run(Policy& /*policy*/, std::ptrdiff_t /*found*/, size_t count, T* out, const T* in) {
    return host::copy_long(reinterpret_cast<byte*>(out), reinterpret_cast<const byte*>(in),
                           count * ElementBytes);
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
