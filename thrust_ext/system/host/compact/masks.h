// Masks hold 64 answers of a predicate, so that a loop need not branch on each.
#pragma once

#include <thrust_ext/system/host/stores.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

inline constexpr size_t max_sparse_mask_bits = 8;
inline constexpr size_t min_elements_per_surprise = 10;

inline constexpr size_t mask_bits = 64;

THRUST_EXT_ALWAYS_INLINE std::uint64_t mask_of(const byte (&flags)[mask_bits]) {
  std::uint64_t mask = 0;
  host::unrolled<mask_bits / 8>([&](size_t part) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + 8 * part, sizeof(eight));
    if constexpr (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) {
      eight = __builtin_bswap64(eight);
    }
    // The product has the lowest bit of each byte in its top byte.
    mask |= eight * 0x0102040810204080 >> 56U << 8 * part;
  });
  return mask;
}

THRUST_EXT_ALWAYS_INLINE size_t first_mark(std::uint64_t mask) {
  return static_cast<size_t>(__builtin_ctzll(mask));
}

// Whether many elements are selected, in long runs or in a pattern that nearly repeats.
inline bool suits_branches(std::uint64_t mask) {
  const auto bits_in = [](std::uint64_t bits) { return static_cast<size_t>(__builtin_popcountll(bits)); };
  if (bits_in(mask) <= max_sparse_mask_bits) {
    return false;
  }
  for (size_t period = 1; period <= mask_bits / 2; ++period) {
    if (bits_in((mask ^ mask >> period) << period) * min_elements_per_surprise <= mask_bits - period) {
      return true;
    }
  }
  return false;
}

// With arithmetic, because the compiler may turn a conditional into a branch.
template <class T>
THRUST_EXT_ALWAYS_INLINE T* either(bool takes_second, T* first, T* second) {
  const size_t one = detail::address_of(first);
  size_t mask = 0 - size_t{takes_second};
#ifdef __clang__
  asm("" : "+r"(mask));  // It would see the choice, and make a branch of it.
#endif
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<T*>(one + ((detail::address_of(second) - one) & mask));
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
