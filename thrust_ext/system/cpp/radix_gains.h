// The keys for which stock's sort is as fast as our radix sort.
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
template <class Coder, class Table, class Key = typename Coder::key>
bool saves_passes(const Table& rows, size_t count) {
  if (sizeof(Key) == 1) {
    return !Table::has_values && count >= min_written_copies * digit_values;
  }
  if (count <= max_radix_insertion || (sizeof(Key) == 4 && count >= stock_slow_sort_elements)) {
    return true;
  }
  // The first few keys usually settle it.
  for (size_t pairs = max_radix_insertion / 2;; pairs = smaller(8 * pairs, count - 1)) {
    const auto found = cpp::survey_keys<Coder>(rows.keys, pairs);
    const bool needs_one_pass =
        found.is_sorted || found.is_reversed || cpp::fits_one_digit(found.differing_bits);
    if (!needs_one_pass || pairs == count - 1) {
      return needs_one_pass;
    }
  }
}

// Whether stock's radix sort on one thread is right for these keys, and as fast as ours.
template <class Coder, class Table, class Key = typename Coder::key>
bool suits_stock_radix_sort([[maybe_unused]] const Table& rows, [[maybe_unused]] size_t count) {
  if constexpr (sizeof(Key) > 4 || (stock_missorts_ints && std::is_same_v<Key, int>)) {
    return false;
  } else if constexpr (std::is_floating_point_v<Key>) {
    return !cpp::saves_passes<Coder>(rows, count) && !cpp::has_negative_zero<Key>(rows.keys, count);
  } else {
    return !cpp::saves_passes<Coder>(rows, count);
  }
}

// Stock's merge sort is quicker on wide keys that are nearly in order, because the processor guesses its
// branches. Keys that are wholly in order are still ours.
template <class Coder, class Table>
bool suits_stock_merge_sort(const Table& rows, size_t count) {
  constexpr size_t samples = 64;
  if (sizeof(typename Coder::code) == 4 || count <= 4 * samples || count >= max_unsplit_sort_elements) {
    return false;
  }
  const auto falls_at = [&](size_t row) { return Coder{}(*rows.key(row + 1), *rows.key(row)); };
  size_t falls = 0;
  for (size_t sample = 0; sample != samples && falls <= samples / 16; ++sample) {
    falls += size_t{falls_at((count - 1) * sample / samples)};
  }
  size_t row = 0;
  while (falls == 0 && row + 1 != count && !falls_at(row)) {
    ++row;
  }
  return falls <= samples / 16 && row + 1 != count;
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
