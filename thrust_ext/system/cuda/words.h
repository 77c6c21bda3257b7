// Words, and the way kernels reach memory. Plain C++, so that tests can run kernels on the CPU.
#pragma once

#include <thrust_ext/detail/pattern.h>
#include <thrust_ext/system/cuda/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <size_t Bytes>
struct alignas(Bytes) word {
  std::uint32_t dwords[Bytes / 4];
};

// The four bytes that start `shift_bytes` (0 to 3) into `low`, `high`.
THRUST_EXT_HOST_DEVICE inline std::uint32_t funnel(std::uint32_t low, std::uint32_t high, unsigned shift_bytes) {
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
  return make_pattern<word_reach_bytes>(element);
}

template <size_t WordBytes, size_t Period>
THRUST_EXT_HOST_DEVICE word<WordBytes> word_at(const word_pattern<Period>& value, unsigned phase) {
  word<WordBytes> result;
  THRUST_EXT_UNROLL
  for (unsigned i = 0; i < WordBytes / 4; ++i) {
    result.dwords[i] = funnel(value.dwords[phase / 4 + i], value.dwords[phase / 4 + i + 1], phase % 4);
  }
  return result;
}

// Tests put a version that checks each access in its place.
struct device_memory {
  template <class Word>
  THRUST_EXT_HOST_DEVICE void store(byte* to, const Word& value) const {
    *reinterpret_cast<Word*>(to) = value;
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
