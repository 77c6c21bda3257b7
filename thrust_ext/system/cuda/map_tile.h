// What one warp of a map does with its tile, a stretch of one run.
//
// The functor gets the real elements, and neighbouring lanes get neighbouring ones, as on stock. Only the way
// in and out differs: a tile's inputs are fetched together, and its results leave in wide words.
#pragma once

#include <thrust_ext/detail/assign.h>
#include <thrust_ext/detail/operands.h>
#include <thrust_ext/system/cuda/words.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// The shape follows from the element types alone, because the host must know it.
template <class T, class... In>
inline constexpr map_tuning tile_shape = cuda::tune_map(sizeof(T), total_stored_bytes<In...>);

template <class T, class... In>
inline constexpr auto round_elements =
    static_cast<unsigned>(warp_threads * tile_shape<T, In...>.round_elements);

template <class T, class... In>
inline constexpr auto max_tile_rounds = static_cast<unsigned>(tile_shape<T, In...>.rounds);

struct tile {
  size_t begin;
  unsigned count;
};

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
THRUST_EXT_HOST_DEVICE byte touch_sectors([[maybe_unused]] const Operand& operand,
                                          [[maybe_unused]] unsigned count, [[maybe_unused]] unsigned lane,
                                          [[maybe_unused]] Memory memory) {
  byte seen = 0;
  if constexpr (stored_bytes<Operand> != 0) {
    const auto bytes = static_cast<unsigned>(count * stored_bytes<Operand>);
    THRUST_EXT_UNROLL
    for (size_t start = 0; start < MaxElements * stored_bytes<Operand> + sector_bytes;
         start += warp_threads * sector_bytes) {
      // An operand that starts within a sector reaches one more.
      if (const auto offset = static_cast<unsigned>(start + lane * sector_bytes);
          offset < bytes + sector_bytes) {
        seen |= memory.template load<byte>(reinterpret_cast<const byte*>(operand) +
                                           (offset < bytes ? offset : bytes - 1));
      }
    }
  }
  return seen;
}

// Maps `count` elements, at most a tile and at least one. Whole rounds are wide if `out` starts a word.
template <class T, class Memory, class Op, class... In>
THRUST_EXT_HOST_DEVICE void map_tile(T* out, unsigned count, unsigned thread, Memory memory, Op& op,
                                     In... in) {
  constexpr unsigned round = round_elements<T, In...>;
  constexpr bool is_movable = assigns_as_bytes<T, call_result_t<Op, argument_t<In>...>>;
  constexpr bool is_staged = is_movable && !stores_directly<T>;
  constexpr size_t stage_bytes = is_staged ? round * sizeof(T) : warp_threads;
  byte* const stage =
      memory.template shared<block_warps * stage_bytes>() + thread / warp_threads * stage_bytes;

  if constexpr (total_stored_bytes<In...> != 0) {
    memory.each_lane(thread, [&](unsigned lane) {
      // This store keeps the loads, and waits for them.
      static_cast<volatile byte*>(stage)[lane] =
          (cuda::touch_sectors<round_elements<T, In...> * max_tile_rounds<T, In...>>(in, count, lane,
                                                                                     memory) |
           ...);
    });
  }

  unsigned done = 0;
  if (!is_staged || detail::address_of(out) % max_word_bytes == 0) {
    THRUST_EXT_NO_UNROLL
    for (; done + round <= count; done += round) {
      T* const results = is_staged ? reinterpret_cast<T*>(stage) : out + done;
      memory.each_lane(thread, [&](unsigned lane) {
        // No unrolling is forced here, so a heavy functor is not compiled once for each element.
        for (unsigned i = 0; i < round_elements<T, In...>; i += warp_threads) {
          detail::assign_result(results[lane + i], op,
                                *detail::advanced(detail::advanced(in, done + lane), i)...);
        }
      });
      if constexpr (is_staged) {
        memory.each_lane(thread, [&](unsigned lane) {
          THRUST_EXT_UNROLL
          for (size_t start = 0; start < stage_bytes; start += warp_threads * max_word_bytes) {
            if (const size_t offset = start + lane * max_word_bytes; offset < stage_bytes) {
              memory.store(reinterpret_cast<byte*>(out + done) + offset,
                           plain_memory{}.load<word<max_word_bytes>>(stage + offset));
            }
          }
        });
      }
    }
  }

  if (done != count) {
    memory.each_lane(thread, [&](unsigned lane) {
      THRUST_EXT_NO_UNROLL
      for (unsigned i = done + lane; i < count; i += warp_threads) {
        detail::assign_result(out[i], op, *detail::advanced(in, i)...);
      }
    });
  }
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
