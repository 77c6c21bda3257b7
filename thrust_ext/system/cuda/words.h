// Words, and the way kernels reach memory. Plain C++, so that tests can run kernels on the CPU.
#pragma once

#include <thrust_ext/detail/pattern.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

inline constexpr unsigned block_threads = 256;
inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned block_warps = block_threads / warp_threads;
inline constexpr size_t max_word_bytes = 16;
inline constexpr size_t sector_bytes = 32;
// A body that starts on a 16-byte boundary alone makes every warp share two sectors with its neighbours.
inline constexpr size_t body_alignment_bytes = 128;
// Before sm_70, each thread copies a small parameter to its stack if it is read at a varying index. One
// thread moves such a pattern to shared memory instead, a constant index at a time.
inline constexpr size_t max_unrolled_pattern_bytes = 128;

// About as many threads as the largest GPUs run at once. A lane gets more work only once every one has some,
// because the functor may be heavy. Not const, so that tests can reach the tiles with small ranges.
THRUST_EXT_PER_LIBRARY inline size_t& resident_threads() {
  static size_t threads = size_t{1} << 18;
  return threads;
}

template <size_t Bytes>
struct alignas(Bytes) word {
  std::uint32_t dwords[Bytes / 4];
};

// The four bytes that start `shift_bytes` (0 to 3) into `low`, `high`.
THRUST_EXT_HOST_DEVICE inline std::uint32_t funnel(std::uint32_t low, std::uint32_t high,
                                                   unsigned shift_bytes) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, 8 * shift_bytes);
#else
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32U | low) >> (8 * shift_bytes));
#endif
}

// A word at any phase is cut from one dword more than it holds.
inline constexpr size_t word_reach_bytes = max_word_bytes + 4;

template <size_t Period>
using word_pattern = pattern<Period, word_reach_bytes>;

template <class T>
word_pattern<period_of<T>> make_word_pattern(const T& element) {
  return detail::make_pattern<word_reach_bytes>(element);
}

template <size_t WordBytes, size_t Period>
THRUST_EXT_HOST_DEVICE word<WordBytes> word_at(const word_pattern<Period>& value, unsigned phase) {
  word<WordBytes> result;
  THRUST_EXT_UNROLL
  for (unsigned i = 0; i < WordBytes / 4; ++i) {
    result.dwords[i] = cuda::funnel(value.dwords[phase / 4 + i], value.dwords[phase / 4 + i + 1], phase % 4);
  }
  return result;
}

// Every thread of the block calls this. It calls `use(pattern)`, if `Shared` with a copy in shared memory.
template <bool Shared, size_t Period, class Memory, class Use>
THRUST_EXT_HOST_DEVICE void with_pattern(const word_pattern<Period>& value, [[maybe_unused]] unsigned thread,
                                         [[maybe_unused]] Memory memory, const Use& use) {
  if constexpr (!THRUST_EXT_HAS_GRID_CONSTANTS && sizeof(value) <= max_unrolled_pattern_bytes) {
    auto* const copy = reinterpret_cast<word_pattern<Period>*>(memory.template shared<sizeof(value)>());
    if (thread == 0) {
      THRUST_EXT_UNROLL
      for (unsigned i = 0; i < sizeof(value) / 4; ++i) {
        copy->dwords[i] = value.dwords[i];
      }
    }
    memory.after_block_barrier([=] { use(*copy); });
  } else if constexpr (!Shared) {
    use(value);
  } else {
    auto* const copy = reinterpret_cast<word_pattern<Period>*>(memory.template shared<sizeof(value)>());
    for (unsigned i = thread; i < sizeof(value) / 4; i += block_threads) {
      copy->dwords[i] = value.dwords[i];
    }
    memory.after_block_barrier([=] { use(*copy); });
  }
}

// One block writes the head and the tail of a run, a byte a thread.
template <size_t Period, class Memory>
THRUST_EXT_HOST_DEVICE void fill_edges(byte* first, const run_split& split, const word_pattern<Period>& value,
                                       unsigned thread, Memory memory) {
  static_assert(body_alignment_bytes + max_word_bytes <= block_threads);
  if (thread < split.head + split.tail) {
    const size_t edge = thread < split.head ? thread : split.body + thread;
    memory.store(first + edge, value.bytes()[edge % Period]);
  }
}

// Kernels take their memory as an argument, so that tests can check each access.
struct plain_memory {
  template <class Word>
  THRUST_EXT_HOST_DEVICE Word load(const byte* from) const {
    return *reinterpret_cast<const Word*>(from);
  }

  template <class Word>
  THRUST_EXT_HOST_DEVICE void store(byte* to, const Word& value) const {
    *reinterpret_cast<Word*>(to) = value;
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
