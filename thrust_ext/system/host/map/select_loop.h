// The loop of a host map in which a stencil selects the elements.
//
// Stock branches on each element, and guesses wrong on half of a random stencil. This branches on each mask
// of 64. It keeps to stock's loop where the processor would guess well, or where indices lead far apart.
#pragma once

#include <thrust_ext/system/host/map/loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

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
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<T*>(one + ((detail::address_of(second) - one) & (0 - size_t{takes_second})));
}

// Whether the operand follows indices, and the first and the last that `mask` selects lead far apart.
template <class Operand>
bool leads_far([[maybe_unused]] const Operand& operand, [[maybe_unused]] std::uint64_t mask) {
  bool is_far = false;
  if constexpr (is_indirect<Operand>) {
    detail::for_each_run(operand, [&](auto indices) {
      if constexpr (std::is_integral_v<typename decltype(indices)::element>) {
        constexpr size_t reach = max_mask_reach_bytes / footprint_of<Operand>.indirect_bytes;
        const auto first = static_cast<size_t>(*indices.at(first_mark(mask)));
        const auto last =
            static_cast<size_t>(*indices.at(mask_bits - 1 - static_cast<size_t>(__builtin_clzll(mask))));
        is_far |= last - first + reach > 2 * reach;
      }
    });
  }
  return is_far;
}

// Stock's loop, in a function of its own. The hint makes g++ lay it out as it does there.
template <class Selection, class Op, class... In>
THRUST_EXT_FLAT_CODE void map_with_branches(Selection target, size_t count, Op op, In... in) {
  for (size_t i = 0; i != count; ++i) {
    if (__builtin_expect(detail::is_selected(target.predicate, target.stencil, i), true)) {
      detail::map_element(i, target.out, op, in...);
    }
  }
}

template <class Out, class Stencil, class Predicate, class Op, class... In>
THRUST_EXT_ALWAYS_INLINE void map_selected(selection<Out, Stencil, Predicate> target, size_t count, Op op,
                                           In... in) {
  for (size_t start = 0; start < count; start += stencil_stretch_elements) {
    const size_t end = smaller(count, start + stencil_stretch_elements);
    size_t begin = start;
    for (bool uses_masks = true; uses_masks && end - begin >= mask_bits; begin += mask_bits) {
      const Stencil stencil = detail::advanced(target.stencil, begin);
      host::prefetch_input<mask_bits>(stencil);
      byte flags[mask_bits];
      for (size_t i = 0; i < mask_bits; ++i) {
        flags[i] = detail::is_selected(target.predicate, stencil, i);
      }
      std::uint64_t mask = host::mask_of(flags);
      uses_masks = mask != UINT64_MAX;
      if (uses_masks && begin == start && mask != 0) {
        uses_masks = !host::suits_branches(mask) &&
                     !host::leads_far(detail::advanced(target.out, begin), mask) &&
                     !(host::leads_far(detail::advanced(in, begin), mask) || ...);
      }
      for (; mask != 0; mask &= mask - 1) {
        detail::map_element(begin + first_mark(mask), target.out, op, in...);
      }
    }
    if (begin != end) {
      host::map_with_branches(target + static_cast<std::ptrdiff_t>(begin), end - begin, op,
                              detail::advanced(in, begin)...);
    }
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
