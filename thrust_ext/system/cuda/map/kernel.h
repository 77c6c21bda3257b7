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

// A warp maps a tile in up to `rounds` rounds. In each, every lane computes `round_elements` results.
struct map_tuning {
  size_t round_elements;
  size_t rounds;
};

// A lane moves about two words of the larger side: less leaves the memory idle, and more spreads out the
// accesses of the running blocks. A round of byte results is still half a word to a lane.
THRUST_EXT_HOST_DEVICE constexpr map_tuning tune_map(size_t output_bytes, size_t input_bytes) {
  constexpr size_t max_round_elements = 8;
  size_t elements = output_bytes == 1 ? max_round_elements : 1;
  while (2 * elements * larger(output_bytes, input_bytes) <= max_word_bytes) {
    elements *= 2;
  }
  return {smaller(elements, max_round_elements), 2 * ceil_div(elements, max_round_elements)};
}

// A round's results must fit the shared memory, and its inputs the first cache.
THRUST_EXT_HOST_DEVICE constexpr bool fits_tile(size_t output_bytes, size_t input_bytes) {
  return output_bytes <= 128 && input_bytes <= 2 * larger(output_bytes, max_word_bytes);
}

// The tuning follows from the element types alone, because the host must know it.
template <class Out, class... In>
inline constexpr map_tuning tile_tuning = cuda::tune_map(stored_bytes<Out>, total_stored_bytes<In...>);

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

// How many elements lie before an aligned body.
template <class T>
size_t head_of(T* out, size_t count) {
  return detail::smaller(
      count, detail::elements_to_boundary<sizeof(T)>(detail::address_of(out), body_alignment_bytes));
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

// Elements that are less aligned than their size may never start a word.
THRUST_EXT_HOST_DEVICE inline bool starts_word(const void* out) {
  return detail::address_of(out) % max_word_bytes == 0;
}

// Stores a round's results, which have waited in shared memory, in wide words.
template <unsigned Bytes, class Memory>
THRUST_EXT_HOST_DEVICE void store_round(byte* to, const byte* stage, unsigned lane, Memory memory) {
  THRUST_EXT_UNROLL
  for (unsigned start = 0; start < Bytes; start += warp_threads * max_word_bytes) {
    if (const unsigned offset = start + lane * unsigned{max_word_bytes}; offset < Bytes) {
      memory.store(to + offset, plain_memory{}.load<word<max_word_bytes>>(stage + offset));
    }
  }
}

// Like stock, this works on a new copy of each iterator, and so of any functor inside it.
THRUST_EXT_NO_EXEC_CHECK
template <class T, class Op, class... In>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void map_element(size_t index, T* out, Op& op,
                                                                 const In&... in) {
  detail::assign_result(out[index], op, *detail::advanced(in, index)...);
}

// Maps `count` elements, at most a tile and at least one. The rounds are wide if `out` starts a word.
template <class Out, class Memory, class Op, class... In>
THRUST_EXT_HOST_DEVICE void map_tile(Out out, unsigned count, unsigned thread, Memory memory, Op& op,
                                     In... in) {
  constexpr unsigned round = round_elements<Out, In...>;
  using T = std::remove_pointer_t<Out>;
  // Besides widening the stores, a stage lets the compiler start all loads of a round before the first store.
  constexpr bool is_staged = assigns_as_bytes<T, call_result_t<Op, argument_t<In>...>> &&
                             (!stores_directly<T> || (is_nested<In> || ...));
  constexpr size_t stage_bytes = is_staged ? round * stored_bytes<Out> : warp_threads;
  byte* const stage =
      memory.template shared<block_warps * stage_bytes>() + thread / warp_threads * stage_bytes;

  if constexpr (total_stored_bytes<In...> != 0) {
    memory.each_lane(thread, [&](unsigned lane) {
      // This store keeps the loads, and waits for them.
      static_cast<volatile byte*>(stage)[lane] =
          (cuda::touch_sectors<max_tile_elements<Out, In...>>(in, count, lane, memory) | ...);
    });
  }

  unsigned done = 0;
  if (!is_staged || cuda::starts_word(out)) {
    THRUST_EXT_NO_UNROLL
    for (; done + round <= count; done += round) {
      T* const results = is_staged ? reinterpret_cast<T*>(stage) : out + done;
      memory.each_lane(thread, [&](unsigned lane) {
        // No unrolling is forced here, so a heavy functor is not compiled once for each element.
        for (unsigned i = 0; i < round_elements<Out, In...>; i += warp_threads) {
          cuda::map_element(i, results + lane, op, detail::advanced(in, done + lane)...);
        }
      });
      if constexpr (is_staged) {
        memory.each_lane(thread, [&](unsigned lane) {
          cuda::store_round<stage_bytes>(reinterpret_cast<byte*>(out + done), stage, lane, memory);
        });
      }
    }
  }

  if (done != count) {
    memory.each_lane(thread, [&](unsigned lane) {
      THRUST_EXT_NO_UNROLL
      for (unsigned i = done + lane; i < count; i += warp_threads) {
        cuda::map_element(i, out, op, in...);
      }
    });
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
    cuda::map_tile(out_ + work.begin, work.count, thread, memory, op,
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
