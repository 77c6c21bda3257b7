// The map on the host: what only the run can show, and how threads share the work.
#pragma once

#include <thrust_ext/system/host/gains.h>
#include <thrust_ext/system/host/map/loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

template <class Out, class Operand>
bool is_same_array([[maybe_unused]] const Out& out, [[maybe_unused]] const Operand& operand) {
  if constexpr (std::is_pointer_v<Out> && points_to<std::remove_pointer_t<Out>, Operand>) {
    return operand == out;
  } else {
    return false;
  }
}

template <class Call, class Out, class Op, class... In>
THRUST_EXT_ALWAYS_INLINE void map_part([[maybe_unused]] store_kind kind, const Out& out, size_t count,
                                       const Op& op, const In&... in) {
  if constexpr (std::is_pointer_v<Out>) {
    host::map_run<Call::gain.way != path::streamed>(kind, out, count, op, in...);
  } else {
    host::run_loop<Call::shape.functor.is_known>([&] {
      size_t visited = 0;
      Op own_op = op;
      host::map_elements(out, count, visited, own_op, in...);
    });
  }
}

template <class Call, class Executor, class Out, class Op, class... In>
__attribute__((noinline)) outcome map_range(Out out, size_t count, Op op, In... in) {
  constexpr map_shape map = Call::shape;
  constexpr path way = Call::gain.way;
  store_kind kind = store_kind::cached;
  if constexpr (std::is_pointer_v<Out>) {
    // An output that is also an input is in the cache already, so streaming it would save no read.
    if (!(detail::overlap(out, in, count) || ...)) {
      kind = host::choose_stores<Executor>(out, count * sizeof(*out), count * sizeof(*out));
    } else if (((!host::is_same_array(out, in) && detail::overlap(out, in, count)) || ...)) {
      return declined(reason::overlap);
    }
  }
  if (!host::pays_with<Executor>(way, map, kind, count)) {
    return declined(reason::cached);
  }
  if (host::is_in_order_on_stock<Executor>(map.functor)) {
    return declined(reason::threads);
  }
  if (!host::suits_float_state(map.functor)) {
    return declined(reason::rounding);
  }
  const auto work = [kind, out, op = host::for_threads<Executor, map.functor.is_known>(op), in...](
                        size_t begin, size_t end) {
    const store_fence fence(kind);
    host::map_part<Call>(kind, detail::advanced(out, begin), end - begin, op, detail::advanced(in, begin)...);
  };
  // An unknown functor may keep state for each thread.
  const bool is_free = map.functor.is_known && leaves_cache(kind);
  Executor::split(count, host::grain_of(map), work, is_free ? placement::free : placement::as_stock);
  return done(name_of(kind));
}

template <class Call, class Executor, class Policy, class Out, class Op, class... In>
THRUST_EXT_ALWAYS_INLINE outcome map_on(host_system<Executor> /*system*/, Policy& /*policy*/, const Out& out,
                                        size_t count, const Op& op, const In&... in) {
  return host::map_range<Call, Executor>(out, count, op, in...);
}

}  // namespace detail::host

namespace detail {
using host::map_on;
}  // namespace detail
THRUST_EXT_NAMESPACE_END
