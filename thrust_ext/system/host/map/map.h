// The map on the host: what only the run can show, and how threads share the work.
#pragma once

#include <thrust_ext/system/host/gains.h>
#include <thrust_ext/system/host/map/select_loop.h>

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
    const auto loop = [&] {
      if constexpr (is_selection<Out>) {
        host::map_selected(out, count, op, in...);
      } else if constexpr (Call::shape.is_swap) {
        host::map_independent(out, count, op, in...);
      } else if constexpr (is_nested<Out>) {
        if constexpr (Call::shape.functor.is_cheap) {
          if (!leaves_cache(kind)) {
            return host::map_independent(out, count, op, in...);
          }
        }
        host::map_nested<Call::shape.functor.is_known>(kind, out, count, op, in...);
      } else {
        size_t visited = 0;
        Op own_op = op;
        host::map_elements(out, count, visited, own_op, in...);
      }
    };
    host::run_loop<Call::shape.functor.is_known>(loop);
  }
}

template <class Executor, bool IsKnown, class Out>
Out sharing_predicate(Out& out) {
  return out;
}

template <class Executor, bool IsKnown, class Out, class Stencil, class Predicate>
auto sharing_predicate(selection<Out, Stencil, Predicate>& target) {
  const auto predicate = host::for_threads<Executor, IsKnown>(target.predicate);
  return selection<Out, Stencil, plain_t<decltype(predicate)>>{target.out, target.stencil, predicate};
}

template <class Call, class Executor, class Out, class Op, class... In>
__attribute__((noinline)) outcome map_range(Out out, size_t count, Op op, In... in) {
  constexpr map_shape map = Call::shape;
  constexpr path way = Call::gain.way;
  store_kind kind = store_kind::cached;
  if constexpr (is_bufferable<Out> && !map.is_swap) {
    // An output that is also an input is in the cache already, so streaming it would save no read.
    if (!(detail::overlap(out, in, count) || ...)) {
      if (std::is_pointer_v<Out> && host::gains_from_prefetched_stores<Executor>(count * stored_bytes<Out>)) {
        kind = store_kind::prefetched;
      } else {
        detail::for_each_run(out, [&](auto each) {
          kind = host::choose_stores<Executor>(each.lowest(count), count * sizeof(*each.first),
                                               enclosing_output::or_else(count * stored_bytes<Out>));
        });
      }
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
  const auto work = [kind, out = host::sharing_predicate<Executor, map.functor.is_known>(out),
                     op = host::for_threads<Executor, map.functor.is_known>(op),
                     in...](size_t begin, size_t end) {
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
