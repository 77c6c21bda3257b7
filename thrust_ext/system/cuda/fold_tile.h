// What one warp of a fold does with its tile. Neighbouring lanes get neighbouring elements, as on stock.
#pragma once

#include <thrust_ext/detail/fold/stretch.h>
#include <thrust_ext/system/cuda/map_tile.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class Fold, unsigned LaneElements, class... In>
class fold_tile {
 public:
  static constexpr unsigned whole_elements = warp_threads * LaneElements;
  static_assert(whole_elements <= max_lane_offset);

  // At least a word of each operand lies before the tile, and one after it.
  template <class Memory>
  THRUST_EXT_HOST_DEVICE static void take_whole(typename Fold::result& result, size_t begin, unsigned thread,
                                                Memory memory, Fold& fold, In... tile) {
    const unsigned lane = thread % warp_threads;
    if constexpr (is_staged()) {
      take_staged(result, begin, thread, memory, fold, std::index_sequence_for<In...>{}, tile...);
    } else {
      if constexpr (element_bytes <= max_staged_fold_bytes && reads_every_run) {
        touch(whole_elements, thread, memory, tile...);
      }
      fold.take(result, stretch<LaneElements, warp_threads>{begin + lane}, (tile + lane)...);
    }
  }

  // `count` is not zero.
  template <class Memory>
  THRUST_EXT_HOST_DEVICE static void take_part(typename Fold::result& result, size_t begin, unsigned count,
                                               unsigned thread, Memory memory, Fold& fold, In... tile) {
    if constexpr (element_bytes <= max_word_bytes && reads_every_run) {
      touch(count, thread, memory, tile...);
    }
    if (const unsigned lane = thread % warp_threads; lane < count) {
      fold.take(result, stretch<0, warp_threads>{begin + lane, (count - lane - 1) / warp_threads + 1},
                (tile + lane)...);
    }
  }

 private:
  static constexpr size_t element_bytes = total_stored_bytes<In...>;
  // An unknown functor may look at only one part of a zip.
  static constexpr bool reads_every_run = Fold::traits::is_known || ((footprint_of<In>.runs <= 1) && ...);

  THRUST_EXT_HOST_DEVICE static constexpr bool is_staged() {
    return ((std::is_pointer_v<In> && stored_bytes<In> <= max_staged_fold_bytes) && ...) &&
           (!Fold::needs_addresses || Fold::traits::ignores_addresses());
  }

  // The words that cover one operand's tile, wherever it starts.
  template <class Element>
  static constexpr size_t cover_bytes = detail::round_up(
      (whole_elements + Fold::reach) * sizeof(Element) + max_word_bytes - alignof(Element), max_word_bytes);

  template <class Memory>
  THRUST_EXT_HOST_DEVICE static byte* stage_of(unsigned thread, Memory memory) {
    constexpr size_t bytes = is_staged() ? (cover_bytes<std::remove_pointer_t<In>> + ...) : warp_threads;
    return memory.template shared<block_warps * bytes>() + thread / warp_threads * bytes;
  }

  template <class Memory>
  THRUST_EXT_HOST_DEVICE static void touch(unsigned count, unsigned thread, Memory memory, In... tile) {
    memory.await_lanes();
    memory.each_lane(thread, [&](unsigned lane) {
      // This store keeps the loads, and waits for them.
      static_cast<volatile byte*>(stage_of(thread, memory))[lane] =
          (cuda::touch_sectors<whole_elements>(tile, count, lane, memory) | ...);
    });
  }

  template <class Element>
  THRUST_EXT_HOST_DEVICE static unsigned shift_of(Element* tile) {
    return static_cast<unsigned>(detail::address_of(tile)) % max_word_bytes;
  }

  template <class Element, class Memory>
  THRUST_EXT_HOST_DEVICE static void fetch(byte* stage, Element* tile, unsigned lane, Memory memory) {
    constexpr unsigned least_bytes = (whole_elements + Fold::reach) * sizeof(Element);
    constexpr unsigned round_bytes = warp_threads * max_word_bytes;
    const auto offset = static_cast<unsigned>(lane * max_word_bytes);
    const byte* const from = reinterpret_cast<const byte*>(tile) - shift_of(tile) + offset;
    byte* const to = stage + offset;
    THRUST_EXT_UNROLL
    for (unsigned start = 0; start < cover_bytes<Element>; start += round_bytes) {
      if (start + round_bytes <= least_bytes || start + offset < shift_of(tile) + least_bytes) {
        memory.start_fetch(to + start, from + start);
      }
    }
  }

  template <class Memory, size_t... Input>
  THRUST_EXT_HOST_DEVICE static void take_staged(typename Fold::result& result, size_t begin, unsigned thread,
                                                 Memory memory, Fold& fold,
                                                 std::index_sequence<Input...> /*inputs*/, In... tile) {
    byte* next = stage_of(thread, memory);
    byte* const stages[] = {
        (next += cover_bytes<std::remove_pointer_t<In>>)-cover_bytes<std::remove_pointer_t<In>>...};
    memory.await_lanes();
    memory.each_lane(thread, [&](unsigned lane) {
      (fetch(stages[Input], tile, lane, memory), ...);
      memory.await_fetches();
    });
    // Where a known functor looks at pairs, a lane takes a few neighbours, and so reads most of them once.
    constexpr unsigned together =
        Fold::traits::is_known && Fold::reach != 0 ? larger(1, 4 / element_bytes) : 1;
    const unsigned first = thread % warp_threads * together;
    fold.take(result, stretch<LaneElements, warp_threads, together>{begin + first},
              (reinterpret_cast<In>(stages[Input] + shift_of(tile)) + first)...);
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
