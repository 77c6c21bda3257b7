// When a sort on one thread is better left to stock's own radix sort.
#pragma once

#include <thrust_ext/system/cpp/radix_loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

template <class Key, class Keys>
THRUST_EXT_FLAT_CODE THRUST_EXT_VECTORISED bool has_negative_zero(Keys keys, size_t count) {
  unsigned found = 0;
  for (size_t i = 0; i != count; ++i) {
    found |= unsigned{number_code<Key>::bits_of(*detail::advanced(keys, i)) == number_code<Key>::sign};
  }
  return found != 0;
}

// Stock makes a pass for each byte. On a key of up to 4 bytes, we gain only where we can do without those.
template <class Coder, class Keys, class Key = typename Coder::key>
bool saves_passes(Keys keys, size_t count) {
  if (sizeof(Key) == 1) {
    return count >= min_written_copies * digit_values;
  }
  if (count <= max_radix_insertion || (sizeof(Key) == 4 && count >= stock_slow_sort_elements)) {
    return true;
  }
  const auto needs_one_pass = [&](size_t pairs) {
    const auto found = cpp::survey_keys<Coder>(keys, pairs);
    return found.is_sorted || found.is_reversed || cpp::fits_one_digit(found.differing_bits);
  };
  // The first few keys usually settle it.
  return needs_one_pass(max_radix_insertion / 2) && needs_one_pass(count - 1);
}

// Whether stock is right for these keys, and as fast as we are.
template <class Coder, class Keys, class Key = typename Coder::key>
bool stock_sorts_as_well([[maybe_unused]] Keys keys, [[maybe_unused]] size_t count) {
  if constexpr (sizeof(Key) > 4 || (stock_missorts_ints && std::is_same_v<Key, int>)) {
    return false;
  } else if constexpr (std::is_floating_point_v<Key>) {
    return !cpp::saves_passes<Coder>(keys, count) && !cpp::has_negative_zero<Key>(keys, count);
  } else {
    return !cpp::saves_passes<Coder>(keys, count);
  }
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
