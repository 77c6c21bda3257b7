// A fill's value as repeating bytes, so that a word need not start where an element does.
#pragma once

#include <thrust_ext/detail/arithmetic.h>
#include <cstring>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Larger elements go to stock: a pattern lives on the stack and in a kernel's parameters.
inline constexpr size_t max_pattern_element_bytes = has_large_parameters ? 16384 : 2048;

// Elements whose size divides 16 share one period, and so one kernel.
THRUST_EXT_HOST_DEVICE constexpr size_t period_for(size_t element_bytes) {
  return 16 % element_bytes == 0 ? 16 : element_bytes;
}

template <class T>
inline constexpr size_t period_of = period_for(sizeof(T));

// The byte at offset `i` of the output is `bytes()[i % Period]`; `i % Period` is that offset's phase.
// The pattern runs on for `Reach` bytes, so that many can be read from any phase without wrapping.
template <size_t Period, size_t Reach>
struct pattern {
  std::uint32_t dwords[round_up(Period + Reach, 4) / 4];

  THRUST_EXT_HOST_DEVICE const byte* bytes() const { return reinterpret_cast<const byte*>(dwords); }
};

template <size_t Reach, class T>
pattern<period_of<T>, Reach> make_pattern(const T& element) {
  pattern<period_of<T>, Reach> result;
  constexpr size_t whole_bytes = sizeof(result) - sizeof(result) % sizeof(T);
  byte* const out = reinterpret_cast<byte*>(result.dwords);
  const byte* const in = &reinterpret_cast<const byte&>(element);
  for (size_t offset = 0; offset < whole_bytes; offset += sizeof(T)) {
    std::memcpy(out + offset, in, sizeof(T));
  }
  std::memcpy(out + whole_bytes, in, sizeof(result) - whole_bytes);
  return result;
}

// Compares bytes, not values: -0.0 equals zero but is not made of zero bytes.
template <size_t Period, size_t Reach>
bool repeats_one_byte(const pattern<Period, Reach>& value) {
  return std::memcmp(value.bytes(), value.bytes() + 1, Period) == 0;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
