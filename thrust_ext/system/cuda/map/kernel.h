// What each thread of a map does. A warp has a tile, which is a part of one run.
//
// The functor gets the real elements, and neighbouring lanes get neighbouring ones, as on stock. Only the way
// in and out differs: a tile's inputs are fetched together, and its results leave in wide words.
#pragma once

#include <thrust_ext/detail/operands.h>
#include <thrust_ext/system/cuda/words.h>
#include <cuda/std/bit>
#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Each run has the place within a word that it has in the output.
template <class Out, unsigned Round>
struct result_stage {
  static constexpr size_t slack_bytes = is_nested<Out> ? max_word_bytes : 0;
  static constexpr size_t bytes = Round * stored_bytes<Out> + footprint_of<Out>.runs * slack_bytes;

  byte* words;

  THRUST_EXT_HOST_DEVICE static bool suits([[maybe_unused]] const Out& out) {
    if constexpr (std::is_pointer_v<Out>) {
      return detail::address_of(out) % max_word_bytes == 0;
    } else {
      return true;
    }
  }

  template <bool IsUsed>
  THRUST_EXT_HOST_DEVICE Out stand_in_for([[maybe_unused]] const Out& out) const {
    if constexpr (!IsUsed) {
      return out;
    } else if constexpr (is_nested<Out>) {
      byte* next = words;
      return out.moved_to([&](auto each) {
        auto* const lowest = reinterpret_cast<decltype(each.first)>(next + shift_of(each));
        next += Round * sizeof(*lowest) + slack_bytes;
        return decltype(each){lowest + (each.way == direction::forward ? 0 : Round - 1)};
      });
    } else {
      return reinterpret_cast<Out>(words);
    }
  }

  template <class Memory>
  THRUST_EXT_HOST_DEVICE void store_to(const Out& out, unsigned lane, Memory memory) const {
    const byte* from = words;
    detail::for_each_run(out, [&](auto each) {
      constexpr unsigned run_bytes = Round * sizeof(*each.first);
      const unsigned shift = shift_of(each);
      byte* const to = reinterpret_cast<byte*>(each.lowest(Round)) - shift;
      THRUST_EXT_UNROLL
      for (unsigned start = 0; start < run_bytes; start += warp_threads * max_word_bytes) {
        if (const unsigned offset = start + lane * unsigned{max_word_bytes};
            offset >= shift && offset < run_bytes) {
          memory.store(to + offset, plain_memory{}.load<word<max_word_bytes>>(from + offset));
        }
      }
      // The partial words at the two ends make one word together.
      if (shift != 0 && lane < max_word_bytes) {
        const unsigned offset = lane < shift ? run_bytes + lane : lane;
        memory.store(to + offset, from[offset]);
      }
      from += run_bytes + slack_bytes;
    });
  }

 private:
  template <class Run>
  THRUST_EXT_HOST_DEVICE static unsigned shift_of(Run each) {
    return is_nested<Out> ? static_cast<unsigned>(detail::address_of(each.lowest(Round)) % max_word_bytes)
                          : 0;
  }
};

// The tuning follows from the element types alone, because the host must know it.
template <class Out, class... In>
inline constexpr map_tuning tile_tuning =
    (is_indirect<In> || ...) ? gather_tuning
    : is_bufferable<Out>     ? cuda::tune_map(widest_stored_bytes<Out>, total_stored_bytes<In...>)
                             : cuda::tune_map(detail::larger(1, total_stored_bytes<In...>), 0);
template <class Out, class Stencil, class Predicate, class... In>
inline constexpr map_tuning tile_tuning<selection<Out, Stencil, Predicate>, In...> =
    tile_tuning<Out, Stencil, In...>;

template <class Out, class... In>
inline constexpr auto round_elements =
    static_cast<unsigned>(warp_threads * tile_tuning<Out, In...>.round_elements);

template <class Out, class... In>
inline constexpr auto max_tile_rounds = static_cast<unsigned>(tile_tuning<Out, In...>.rounds);

template <class Out, class... In>
inline constexpr unsigned max_tile_elements = round_elements<Out, In...> * max_tile_rounds<Out, In...>;

struct tile {
  size_t begin;
  unsigned count;
};

// How many elements lie before an aligned body. The runs of a nested output need not agree on one.
template <class Out>
size_t head_of([[maybe_unused]] const Out& out, [[maybe_unused]] size_t count) {
  if constexpr (std::is_pointer_v<Out>) {
    return detail::smaller(
        count, detail::elements_to_boundary<sizeof(*out)>(detail::address_of(out), body_alignment_bytes));
  } else {
    return 0;
  }
}

// Tile 0 is the head. The others cut up the rest of the run, and are empty past its end.
THRUST_EXT_HOST_DEVICE inline tile tile_of(size_t index, size_t head, size_t count, unsigned tile_elements) {
  if (index == 0) {
    return {0, static_cast<unsigned>(head)};
  }
  const size_t begin = smaller(head + (index - 1) * tile_elements, count);
  return {begin, static_cast<unsigned>(smaller(tile_elements, count - begin))};
}

// A warp's stores of such elements fill whole lines as they are.
template <class T>
inline constexpr bool stores_directly =
    sizeof(T) >= 4 && sizeof(T) <= max_word_bytes && alignof(T) == sizeof(T);

// Loads a byte of each sector, which brings the operand into the first cache. Staging it in shared memory
// instead would take that cache from the functor's own loads.
template <size_t MaxElements, class Operand, class Memory>
THRUST_EXT_HOST_DEVICE byte touch_sectors(const Operand& operand, unsigned count, unsigned lane,
                                          Memory memory) {
  byte seen = 0;
  detail::for_each_run(operand, [&](auto each) {
    constexpr size_t element_bytes = sizeof(*each.first);
    const auto bytes = static_cast<unsigned>(count * element_bytes);
    const auto* const lowest = reinterpret_cast<const byte*>(each.lowest(count));
    THRUST_EXT_UNROLL
    for (size_t start = 0; start < MaxElements * element_bytes + sector_bytes;
         start += warp_threads * sector_bytes) {
      // A run that starts within a sector reaches one more.
      if (const auto offset = static_cast<unsigned>(start + lane * sector_bytes);
          offset < bytes + sector_bytes) {
        seen |= memory.template load<byte>(lowest + (offset < bytes ? offset : bytes - 1));
      }
    }
  });
  return seen;
}

// Besides widening the stores, a stage lets the compiler start all loads of a round before the first store.
template <class Out, class Op, class... In>
THRUST_EXT_HOST_DEVICE constexpr bool stages_results() {
  if constexpr (std::is_pointer_v<Out>) {
    using T = std::remove_pointer_t<Out>;
    return assigns_as_bytes<T, call_result_t<Op, argument_t<In>...>> &&
           (!stores_directly<T> || (is_nested<In> || ...));
  } else {
    return is_bufferable<Out>;
  }
}

// Maps `count` elements, at most a tile and at least one. A pointer's rounds are wide if it starts a word.
template <class Out, class Memory, class Op, class... In>
THRUST_EXT_HOST_DEVICE void map_tile(Out out, unsigned count, unsigned thread, Memory memory, Op& op,
                                     In... in) {
  constexpr unsigned round = round_elements<Out, In...>;
  constexpr bool is_staged = cuda::stages_results<Out, Op, In...>();
  constexpr size_t stage_bytes = is_staged ? result_stage<Out, round>::bytes : warp_threads;
  const result_stage<Out, round> stage{memory.template shared<block_warps * stage_bytes>() +
                                       thread / warp_threads * stage_bytes};

  // Indices are all read at the start of a round anyway.
  if constexpr (total_stored_bytes<In...> != 0 && !(is_indirect<In> || ...)) {
    memory.each_lane(thread, [&](unsigned lane) {
      // This store keeps the loads, and waits for them.
      static_cast<volatile byte*>(stage.words)[lane] =
          (cuda::touch_sectors<max_tile_elements<Out, In...>>(in, count, lane, memory) | ...);
    });
  }

  unsigned done = 0;
  if (!is_staged || stage.suits(out)) {
    THRUST_EXT_NO_UNROLL
    for (; done + round <= count; done += round) {
      const Out results = stage.template stand_in_for<is_staged>(detail::advanced(out, done));
      memory.each_lane(thread, [&](unsigned lane) {
        // No unrolling is forced here, so a heavy functor is not compiled once for each element.
        for (unsigned i = 0; i < round_elements<Out, In...>; i += warp_threads) {
          detail::map_element(i, detail::advanced(results, lane), op, detail::advanced(in, done + lane)...);
        }
      });
      if constexpr (is_staged) {
        memory.each_lane(thread,
                         [&](unsigned lane) { stage.store_to(detail::advanced(out, done), lane, memory); });
      }
    }
  }

  if (done != count) {
    memory.each_lane(thread, [&](unsigned lane) {
      THRUST_EXT_NO_UNROLL
      for (unsigned i = done + lane; i < count; i += warp_threads) {
        detail::map_element(i, out, op, in...);
      }
    });
  }
}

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

template <class Out, class... In>
class map_plan {
 public:
  map_plan(const Out& out, size_t count, size_t rounds, const In&... in)
      : out_(out),
        in_(in...),
        count_(count),
        head_(cuda::head_of(out, count)),
        tile_elements_(static_cast<unsigned>(detail::smaller(rounds, max_tile_rounds<Out, In...>) *
                                             round_elements<Out, In...>)) {}

  // Elements that are less aligned than their size may never start a word.
  bool is_wide() const { return result_stage<Out, 0>::suits(detail::advanced(out_, head_)); }
  size_t blocks() const { return ceil_div(1 + ceil_div(count_ - head_, tile_elements_), block_warps); }

  template <class Memory, class Op>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Op& op) const {
    const tile work =
        tile_of(size_t{block} * block_warps + thread / warp_threads, head_, count_, tile_elements_);
    if (work.count != 0) {
      run(work, thread, memory, op, std::index_sequence_for<In...>{});
    }
  }

 private:
  template <class Memory, class Op, size_t... Input>
  THRUST_EXT_HOST_DEVICE void run(tile work, unsigned thread, Memory memory, Op& op,
                                  std::index_sequence<Input...> /*inputs*/) const {
    cuda::map_tile(detail::advanced(out_, work.begin), work.count, thread, memory, op,
                   detail::advanced(::cuda::std::get<Input>(in_), work.begin)...);
  }

  Out out_;
  ::cuda::std::tuple<In...> in_;
  size_t count_;
  size_t head_;
  unsigned tile_elements_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
