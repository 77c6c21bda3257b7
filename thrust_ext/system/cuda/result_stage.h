// Where the results of a warp's round wait in shared memory, until they leave in wide words.
#pragma once

#include <thrust_ext/detail/operands.h>
#include <thrust_ext/system/cuda/words.h>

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

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
