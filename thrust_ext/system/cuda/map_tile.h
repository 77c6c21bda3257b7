// What one warp of a map does with its tile, a stretch of one run.
//
// The functor gets the real elements, and neighbouring lanes get neighbouring ones, as on stock. Only the way
// in and out differs: a tile's inputs are fetched together, and its results leave in wide words.
#pragma once

#include <thrust_ext/detail/outputs.h>
#include <thrust_ext/system/cuda/result_stage.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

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

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
