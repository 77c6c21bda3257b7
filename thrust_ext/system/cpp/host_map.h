// The map on the host: which loop is safe for a functor, and when it beats stock's.
#pragma once

#include <thrust_ext/detail/mapper.h>
#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cpp/float_mode.h>
#include <thrust_ext/system/cpp/map_loops.h>
#include <thrust_ext/system/cpp/sequential.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {
namespace cpp {

enum class loop_kind : std::uint8_t {
  // Stock's, straight into the output.
  plain,
  // Stock's, with its results streamed out of a buffer. Only for outputs past the cache.
  buffered,
  // Vector code, for a known functor.
  vector,
};

template <class Executor, class Traits, class T>
constexpr loop_kind best_loop() {
  if constexpr (sizeof(T) > line_bytes || !rounds_as_stock<Traits>) {
    return loop_kind::plain;
  } else if constexpr (Traits::is_cheap) {
    return !Executor::is_parallel && Traits::gains_from_literals ? loop_kind::plain : loop_kind::vector;
  } else if constexpr (Executor::is_parallel) {
    // A functor of the index gains little, and loses if it reads the output through a pointer of its own.
    const bool may_copy = !Executor::stock_shares_functor || Traits::is_const_callable();
    return Traits::has_stored_input && Traits::has_movable_result() && may_copy ? loop_kind::buffered
                                                                                : loop_kind::plain;
  } else {
    return loop_kind::plain;
  }
}

// What only the run can show. An arena or a team of one thread works in order on stock, so an unknown functor
// there may read the results before its own.
template <class Executor, class Traits>
bool may_reorder() {
  detail::blame(reason::functor);
  return (Traits::is_known || Executor::threads() > 1) && cpp::suits_float_state<Traits>();
}

// An unknown functor may be heavy, so its work is split as finely as stock's.
template <class Traits, size_t MovedBytes>
inline constexpr size_t map_grain =
    Traits::is_cheap ? map_task_bytes / (MovedBytes * detail::larger(1, Traits::operations)) : 1;

template <class T, class Operand>
inline constexpr bool points_to = std::is_same_v<Operand, T*> || std::is_same_v<Operand, const T*>;

template <class T, class Operand>
bool is_in_place([[maybe_unused]] T* out, [[maybe_unused]] const Operand& operand) {
  if constexpr (points_to<T, Operand>) {
    return operand == out;
  } else {
    return false;
  }
}

// Vectors are slow to compute with 64-bit integers, so the compiler must see that an index fits 31 bits.
template <class T, class Operand>
inline constexpr bool narrows_index =
    std::is_same_v<Operand, index_operand> && (std::is_floating_point_v<T> || sizeof(T) < 8);

template <class T, class Operand>
auto for_vectors(const Operand& operand) {
  if constexpr (narrows_index<T, Operand>) {
    return narrow_index_operand{static_cast<std::int32_t>(operand.index)};
  } else {
    return operand;
  }
}

template <class T, class Operand>
bool suits_vectors([[maybe_unused]] size_t count, [[maybe_unused]] const Operand& operand) {
  if constexpr (narrows_index<T, Operand>) {
    return static_cast<size_t>(operand.index) + count <= INT32_MAX;
  } else {
    return true;
  }
}

// Does as many whole groups as it can.
template <class T, class Op, size_t... Input, class... In>
THRUST_EXT_ALWAYS_INLINE void map_in_vectors(T* out, size_t count, size_t& done, Op& op,
                                             std::index_sequence<Input...> inputs, In... in) {
  const size_t groups = count / group_elements<T>;
  const int overlapping = (int{detail::overlap(out, in, count)} + ... + 0);
  if (groups == 0 || overlapping > 1 || !(cpp::suits_vectors<T>(count, in) && ...)) {
    return;
  }
  if (overlapping == 0) {
    cpp::map_groups<in_place::none>(out, groups, done, op, inputs, cpp::for_vectors<T>(in)...);
  }
  [[maybe_unused]] const auto try_in_place = [&](auto place, auto operand) {
    if constexpr (points_to<T, decltype(operand)>) {
      if (operand == out) {
        cpp::map_groups<in_place{place()}>(out, groups, done, op, inputs, in...);
      }
    }
  };
  (try_in_place(std::integral_constant<std::uint8_t, Input>{}, in), ...);
}

// Maps one run on this thread. The caller fences the stores. Having its own copy of the functor lets the
// compiler keep the functor's state in registers. Inlining it here by force leaves stock's loop as its only
// other caller, so that it is inlined there as it would be without us.
template <loop_kind Loop, class T, class Op, class... In>
THRUST_EXT_FLAT_CODE void map_run(store_kind kind, T* out, size_t count, const Op& shared_op, In... in) {
  Op op = shared_op;
  const bool uses_vectors = Loop == loop_kind::vector && runs_vector_code();
  const auto loop = [&](T* to, size_t length, size_t& done, In... from) __attribute__((always_inline)) {
    if constexpr (Loop == loop_kind::vector) {
      if (uses_vectors) {
        cpp::map_in_vectors(to, length, done, op, std::index_sequence_for<In...>{}, from...);
      }
    }
    cpp::map_elements(to + done, length - done, done, op, detail::advanced(from, done)...);
  };
  cpp::map_through_buffer(kind, Loop == loop_kind::vector, out, count, loop, in...);
}

// An output that is also an input is in the cache already, so streaming it would save no read.
template <class Executor, class T, class... In>
store_kind choose_map_stores(T* out, size_t count, const In&... in) {
  return (detail::overlap(out, in, count) || ...)
             ? store_kind::cached
             : cpp::choose_stores<Executor>(out, count * sizeof(T),
                                            enclosing_output::or_else(count * sizeof(T)));
}

}  // namespace cpp

template <class Executor, class Traits, class T, class... In>
struct mapper<cpp::host_system<Executor>, Traits, T*, In...> {
  static constexpr cpp::loop_kind loop = cpp::best_loop<Executor, Traits, T>();
  static constexpr bool suits_elements = sizeof(T) <= cpp::line_bytes;
  // A gather is bound by its loads, and the buffer of a streamed output costs it up to a fifth.
  static constexpr bool suits_functor = loop != cpp::loop_kind::plain && !(is_indirect<In> || ...);
  // Stock shares out even a few cheap elements.
  static constexpr bool maps_every_size = Executor::is_parallel && Traits::is_cheap;
  static constexpr bool takes_every_size = maps_every_size && !cpp::may_use_floats<Traits>;

  template <class Policy, class Op>
  static THRUST_EXT_ALWAYS_INLINE bool try_map(const char* algorithm, Policy& /*policy*/, T* out,
                                               size_t count, Op& op, In... in) {
    if constexpr (maps_every_size) {
      if (!cpp::suits_float_state<Traits>()) {
        return false;
      }
      map(algorithm, cpp::choose_map_stores<Executor>(out, count, in...), out, count, op, in...);
      return true;
    } else {
      return __builtin_expect(count >= min_count, 0) && try_long_map(algorithm, out, count, op, in...);
    }
  }

 private:
  // Stock's loop steps a counter or repeats a constant as well as ours: it may even become a memset.
  static constexpr bool gains_in_cache = loop == cpp::loop_kind::vector && sizeof...(In) != 0 &&
                                         ((stored_bytes<In> != 0 || cpp::narrows_index<T, In>) && ...) &&
                                         !cpp::stock_has_wide_vectors;

  static constexpr size_t min_count =
      (Executor::is_parallel ? cpp::result_buffer_bytes : cpp::min_map_bytes) / sizeof(T);

  template <class Op>
  __attribute__((noinline)) static bool try_long_map(const char* algorithm, T* out, size_t count, Op op,
                                                     In... in) {
    const cpp::store_kind kind = cpp::choose_map_stores<Executor>(out, count, in...);
    const bool overlaps_partly = ((detail::overlap(out, in, count) && !cpp::is_in_place(out, in)) || ...);
    if (overlaps_partly || !(gains_in_cache || cpp::leaves_cache(kind))) {
      detail::blame(overlaps_partly ? reason::iterator : reason::size);
      return false;
    }
    if (!cpp::may_reorder<Executor, Traits>()) {
      return false;
    }
    map(algorithm, kind, out, count, op, in...);
    return true;
  }

  template <class Op>
  static void map(const char* algorithm, cpp::store_kind kind, T* out, size_t count, const Op& op, In... in) {
    detail::trace(algorithm, Executor::name, count * sizeof(T), cpp::name_of(kind));
    const auto work = [=](size_t begin, size_t end) {
      const cpp::store_fence fence(kind);
      cpp::map_run<loop>(kind, out + begin, end - begin, op, detail::advanced(in, begin)...);
    };
    // An unknown functor may keep state for each thread.
    const bool is_free = Traits::is_known && cpp::leaves_cache(kind);
    Executor::split(count, cpp::map_grain<Traits, sizeof(T) + total_stored_bytes<In...>>, work,
                    is_free ? cpp::placement::free : cpp::placement::as_stock);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
