// The keys for which stock's sort is as fast as our radix sort.
#pragma once

#include <thrust_ext/system/host/sort/radix_loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Below this, the radix sort uses one thread. So does stock's, unless it has a team.
template <class Executor>
inline constexpr size_t min_shared_radix_elements_on =
    (Executor::stock_is_static ? 1 : 2) * min_shared_radix_elements;

// Whether stock's radix sort of such keys can be wrong: it may put negative ints last, and it puts a negative
// zero before a positive one.
template <class Key>
inline constexpr bool stock_may_missort =
    std::is_floating_point_v<Key> || (stock_missorts_ints && std::is_same_v<Key, int>);

template <class Key, class Keys>
bool has_missorted_key(Keys keys, size_t count) {
  using number = number_code<Key>;
  using code = typename number::code;
  constexpr code looked_at = std::is_floating_point_v<Key> ? static_cast<code>(~code{0}) : number::sign;
  bool has_one = false;
  host::run_loop<std::is_pointer_v<Keys>>([=, &has_one] {
    code found = 0;
    for (size_t i = 0; i != count; ++i) {
      found |= (number::bits_of(*detail::advanced(keys, i)) & looked_at) == number::sign ? ~code{0} : 0;
    }
    has_one = found != 0;
  });
  return has_one;
}

// Whether we can do without most of stock's passes. It makes one for each byte of the key.
template <class Coder, class Table, class Key = typename Coder::key>
bool saves_passes(const Table& rows, size_t count) {
  if (sizeof(Key) == 1) {
    return !Table::has_values && count >= min_written_copies * digit_values;
  }
  if (count <= max_radix_insertion || (sizeof(Key) == 4 && count >= stock_slow_sort_elements)) {
    return true;
  }
  // With more counters than keys, clearing and summing them costs more than a second pass.
  const auto pays_in_one_pass = [=](auto bits) {
    return host::fits_one_digit(bits) &&
           host::top_digit(bits, digit_bits, max_digit_bits).values() <= larger(digit_values, count);
  };
  // The first few keys and the last one usually settle it.
  key_survey<typename Coder::code> found{Coder::code_of(*rows.key(0)) ^ Coder::code_of(*rows.key(count - 1)),
                                         true, true};
  for (size_t row = 0; row != count - 1;) {
    const size_t pairs = smaller(smaller(max_radix_insertion / 2 + 2 * row, kib), count - 1 - row);
    found.add(host::survey_keys<Coder>(rows.key(row), pairs));
    if (!found.is_sorted && !found.is_reversed && !pays_in_one_pass(found.differing_bits)) {
      return false;
    }
    row += pairs;
  }
  return true;
}

// Whether few keys are out of order, but some are. The processor then guesses the branches of stock's merges.
template <class Coder, class Table>
bool is_nearly_sorted(const Table& rows, size_t count) {
  constexpr size_t samples = 64;
  if (count <= 4 * samples || count >= max_unsplit_sort_elements) {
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

// Whether we have too few threads to beat stock's plain passes.
template <class Executor, class Coder, class Table, class Key = typename Coder::key>
bool stock_passes_keep_up(const Table& rows, size_t count) {
  constexpr bool is_narrow = sizeof(Key) <= 4;
  if (!Executor::is_parallel ||
      (!Executor::stock_is_static && count < min_shared_radix_elements_on<Executor>)) {
    return is_narrow;
  }
  const size_t threads = Executor::threads();
  if (Executor::stock_is_static && threads == 1) {
    return is_narrow;
  }
  // Stock merges the parts that it has sorted. With few parts that costs little, unless they are tiny.
  if (threads > 2 || count < min_sort_block_elements) {
    return false;
  }
  return is_narrow
             ? count < min_two_thread_sort_elements(sizeof(Key)) || host::is_nearly_sorted<Coder>(rows, count)
             : Executor::stock_is_static && count < min_two_thread_sort_elements(sizeof(Key));
}

// Whether stock's radix sort is right for these keys, and as fast as ours.
template <class Executor, class Coder, class Table, class Key = typename Coder::key>
bool suits_stock_radix_sort(const Table& rows, size_t count) {
  const bool is_as_fast = !(stock_missorts_ints && std::is_same_v<Key, int>) &&
                          host::stock_passes_keep_up<Executor, Coder>(rows, count) &&
                          !host::saves_passes<Coder>(rows, count);
  if constexpr (std::is_floating_point_v<Key>) {
    return is_as_fast && !host::has_missorted_key<Key>(rows.keys, count);
  } else {
    return is_as_fast;
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
