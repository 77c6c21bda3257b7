// What one warp does with a tile of which a stencil selects some elements.
//
// Stock waits for the stencil and then for the input, an element at a time. Here the whole tile's predicates
// come first, so that the sectors which they select can be fetched together.
#pragma once

#include <thrust_ext/system/cuda/map_tile.h>
#include <cuda/std/bit>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

inline constexpr unsigned all_lanes = ~0U;

// Calls `visit(element, is_whole)` for one selected element in each sector's worth of each run. Lane `i`
// holds the votes on the tile's `i`th stretch of 32 elements.
template <unsigned MaxElements, class Operand, class Memory, class Visit>
THRUST_EXT_HOST_DEVICE void for_each_selected_sector(const Operand& operand, unsigned votes, unsigned lane,
                                                     Memory memory, Visit visit) {
  detail::for_each_run(operand, [&](auto each) {
    constexpr auto sector_elements =
        static_cast<unsigned>(sector_bytes / alignment_of(sizeof(*each.first), sector_bytes));
    constexpr unsigned whole = all_lanes >> (warp_threads - sector_elements);
    THRUST_EXT_UNROLL
    for (unsigned start = 0; start < MaxElements; start += warp_threads * sector_elements) {
      const unsigned first = start + lane * sector_elements;
      const unsigned selected = memory.from_lane(first / warp_threads, votes) >> first % warp_threads & whole;
      if (selected != 0) {
        visit(each.at(first + static_cast<unsigned>(::cuda::std::countr_zero(selected))), selected == whole);
      }
    }
  });
}

template <class Out, class Stencil, class Predicate, class Memory, class Op, class... In>
THRUST_EXT_HOST_DEVICE void map_tile(selection<Out, Stencil, Predicate> target, unsigned count,
                                     unsigned thread, Memory memory, Op& op, In... in) {
  constexpr unsigned longest = max_tile_elements<selection<Out, Stencil, Predicate>, In...>;
  constexpr unsigned round_steps = round_elements<selection<Out, Stencil, Predicate>, In...> / warp_threads;
  static_assert(longest <= warp_threads * warp_threads);
  const unsigned lane = thread % warp_threads;
  // A store here keeps the loads before it, and waits for them.
  volatile byte& sink = memory.template shared<block_threads>()[thread];
  sink = cuda::touch_sectors<longest>(target.stencil, count, lane, memory);

  const Stencil stencil = detail::advanced(target.stencil, lane);
  unsigned own_steps = 0;
  unsigned votes = 0;
  const auto vote = [&](unsigned step, bool is_inside) {
    const bool is_own = is_inside && detail::is_selected(target.predicate, stencil, step * warp_threads);
    const unsigned all = memory.lanes_where(is_own);
    own_steps |= is_own ? 1U << step : 0;
    votes = step == lane ? all : votes;
  };
  unsigned steps = 0;
  THRUST_EXT_NO_UNROLL
  for (; (steps + round_steps) * warp_threads <= count; steps += round_steps) {
    for (unsigned i = 0; i < round_steps; ++i) {
      vote(steps + i, true);
    }
  }
  THRUST_EXT_NO_UNROLL
  for (; steps * warp_threads < count; ++steps) {
    vote(steps, steps * warp_threads + lane < count);
  }
  if (memory.lanes_where(own_steps != 0) == 0) {
    return;
  }

  byte seen = 0;
  [[maybe_unused]] const auto touch = [&](const void* element, bool /*is_whole*/) {
    seen |= *static_cast<const byte*>(element);
  };
  (cuda::for_each_selected_sector<longest>(in, votes, lane, memory, touch), ...);
  cuda::for_each_selected_sector<longest>(
      target.out, votes, lane, memory, [&](const void* element, bool is_whole) {
        if (!is_whole) {
          memory.prefetch(element);  // The cache must merge such a store with the rest of its sector.
        }
      });
  sink = seen;
  memory.await_lanes();

  THRUST_EXT_NO_UNROLL
  for (unsigned first = lane; first - lane < count;
       first += round_steps * warp_threads, own_steps >>= round_steps) {
    for (unsigned i = 0; i < round_steps; ++i) {
      if ((own_steps >> i & 1U) != 0) {
        detail::map_element(i * warp_threads, detail::advanced(target.out, first), op,
                            detail::advanced(in, first)...);
      }
    }
  }
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
