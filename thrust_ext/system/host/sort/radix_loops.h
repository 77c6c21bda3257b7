// The codes by which a radix sort orders its keys, and the loops of its passes for one block.
#pragma once

#include <thrust_ext/detail/number_code.h>
#include <thrust_ext/system/host/sort/table.h>
#include <thrust_ext/system/host/stores.h>
#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// A pass of the radix sort looks at so many bits. It may take more if that ends the sort.
inline constexpr unsigned digit_bits = 8;
inline constexpr unsigned max_digit_bits = 11;

// The bits of a key's code, or 0 if it has none.
template <class Key>
inline constexpr size_t code_bits = has_number_code<Key> ? 8 * sizeof(Key) : 0;
template <class... Keys>
inline constexpr size_t code_bits<::cuda::std::tuple<Keys...>> =
    ((code_bits<Keys> != 0) && ...) ? (code_bits<Keys> + ... + 0) : 0;

template <class Key>
inline constexpr bool has_code = code_bits<Key> != 0 && code_bits<Key> <= 8 * sizeof(widest_code);

template <class Key, bool IsDescending>
struct radix_coder {
  using key = Key;
  using code = unsigned_of<detail::larger(32, code_bits<Key>)>;

  THRUST_EXT_ALWAYS_INLINE static code code_of(const Key& whole) {
    return IsDescending ? ~rising(whole) : rising(whole);
  }

  // Compares two keys.
  bool operator()(const Key& a, const Key& b) const { return code_of(a) < code_of(b); }

 private:
  template <class Number>
  THRUST_EXT_ALWAYS_INLINE static code rising(Number number) {
    return number_code<Number>::of(number);
  }

  template <class... Parts>
  THRUST_EXT_ALWAYS_INLINE static code rising(const ::cuda::std::tuple<Parts...>& parts) {
    return joined(parts, std::index_sequence_for<Parts...>{});
  }

  template <class... Parts, size_t... Index>
  THRUST_EXT_ALWAYS_INLINE static code joined(const ::cuda::std::tuple<Parts...>& parts,
                                              std::index_sequence<Index...> /*indices*/) {
    code all = 0;
    ((all = (all << (Index == 0 ? 0 : code_bits<Parts>)) | rising(::cuda::std::get<Index>(parts))), ...);
    return all;
  }
};

// Some neighbouring bits of a code.
struct digit {
  unsigned shift;
  unsigned width;

  size_t values() const { return size_t{1} << width; }

  template <class Code>
  THRUST_EXT_ALWAYS_INLINE size_t of(Code code) const {
    return static_cast<size_t>(code >> shift) & (values() - 1);
  }

  template <class Code>
  Code below(Code bits) const {
    return bits & ((Code{1} << shift) - 1);
  }
};

// `bits` is not 0.
template <class Code>
unsigned bit_length(Code bits) {
  if constexpr (sizeof(Code) > 8) {
    const auto high = static_cast<std::uint64_t>(bits >> 64U);
    return high != 0 ? 64 + host::bit_length(high) : host::bit_length(static_cast<std::uint64_t>(bits));
  } else {
    return 64 - static_cast<unsigned>(__builtin_clzll(bits));
  }
}

// The digit that starts at the highest of the bits. It has all of them if they span at most `widest`.
template <class Code>
digit top_digit(Code bits, unsigned width, unsigned widest) {
  const unsigned top = host::bit_length(bits);
  const unsigned span = top + 1 - host::bit_length(bits & (~bits + 1));
  width = span <= widest ? span : width;
  return {top - width, width};
}

template <class Code>
bool fits_one_digit(Code bits) {
  return host::top_digit(bits, digit_bits, max_digit_bits).below(bits) == 0;
}

inline constexpr size_t digit_values = size_t{1} << digit_bits;
inline constexpr size_t max_cached_digits = 4;
inline constexpr size_t max_digit_values = size_t{1} << max_digit_bits;

template <class Code>
struct key_survey {
  Code differing_bits;
  bool is_sorted;

  void add(const key_survey& more) {
    differing_bits |= more.differing_bits;
    is_sorted &= more.is_sorted;
  }
};

// Compares each of `pairs` keys with the next.
template <class Coder, class Keys>
THRUST_EXT_ALWAYS_INLINE auto survey_pairs(Keys keys, size_t pairs) {
  using code = typename Coder::code;
  code differing = 0;
  code any_falls = 0;
  for (size_t i = 0; i != pairs; ++i) {
    const code one = Coder::code_of(*detail::advanced(keys, i));
    const code next = Coder::code_of(*detail::advanced(keys, i + 1));
    differing |= one ^ next;
    any_falls |= next < one ? ~code{0} : 0;
  }
  return key_survey<code>{differing, any_falls == 0};
}

// Only AVX2 can compare 64-bit codes in vectors.
template <class Coder, class Keys>
THRUST_EXT_FLAT_CODE THRUST_EXT_VECTORISED auto survey_keys(Keys keys, size_t pairs) {
  if constexpr (std::is_pointer_v<Keys> && sizeof(typename Coder::code) == 8) {
    key_survey<typename Coder::code> found{};
    host::run_vectorized([&] { found = host::survey_pairs<Coder>(keys, pairs); });
    return found;
  } else {
    return host::survey_pairs<Coder>(keys, pairs);
  }
}

struct row_span {
  size_t begin;
  size_t end;
};

// The keys are sorted by their bits from `shift` up. Returns the first span from `row` on that agrees in
// those bits and is out of order, or an empty one.
template <class Coder, class Keys>
THRUST_EXT_FLAT_CODE row_span find_unsorted(Keys keys, size_t row, size_t count, unsigned shift) {
  const auto code_at = [&](size_t index) { return Coder::code_of(*detail::advanced(keys, index)); };
  while (row + 1 < count && code_at(row) <= code_at(row + 1)) {
    ++row;
  }
  if (row + 1 >= count) {
    return {count, count};
  }
  const auto high_bits = code_at(row) >> shift;
  row_span found{row, row + 2};
  while (found.begin != 0 && code_at(found.begin - 1) >> shift == high_bits) {
    --found.begin;
  }
  while (found.end != count && code_at(found.end) >> shift == high_bits) {
    ++found.end;
  }
  return found;
}

// Many virtual machines let no load pass a store whose address is not known yet. So these two loops find the
// addresses for several keys before they store anything.
inline constexpr size_t keys_together = 8;

template <class Coder, class Keys>
THRUST_EXT_FLAT_CODE void count_digits(Keys keys, size_t count, digit by, size_t* counts) {
  std::memset(counts, 0, by.values() * sizeof(*counts));
  const auto value_at = [&](size_t row) { return by.of(Coder::code_of(*detail::advanced(keys, row))); };
  size_t row = 0;
  for (; count - row >= keys_together; row += keys_together) {
    size_t values[keys_together];
    host::unrolled<keys_together>([&](size_t i) { values[i] = value_at(row + i); });
    host::unrolled<keys_together>([&](size_t i) { ++counts[values[i]]; });
  }
  for (; row != count; ++row) {
    ++counts[value_at(row)];
  }
}

// Counts several digits in one pass. If a digit has few values, each increment waits for the one before, and
// the increments of other digits fill that time.
template <class Coder, class Keys>
THRUST_EXT_FLAT_CODE void count_several_digits(Keys keys, size_t count, const digit* digits, size_t used,
                                               size_t (*counts)[digit_values]) {
  std::memset(counts, 0, used * sizeof(*counts));
  unsigned shifts[max_cached_digits];
  host::unrolled<max_cached_digits>([&](size_t i) { shifts[i] = digits[i < used ? i : 0].shift; });
  auto next = Coder::code_of(*keys);
  for (size_t row = 1; row <= count; ++row) {
    const auto code = std::exchange(next, Coder::code_of(*detail::advanced(keys, smaller(row, count - 1))));
    host::unrolled<max_cached_digits>([&](size_t i) {
      if (i < used) {
        ++counts[i][digit{shifts[i], digit_bits}.of(code)];
      }
    });
  }
}

// `next` has the next free place for each value of the digit.
template <class Coder, class From, class To>
THRUST_EXT_FLAT_CODE void scatter_rows(From from, size_t count, To to, digit by, size_t* next) {
  const auto value_at = [&](size_t row) { return by.of(Coder::code_of(*from.key(row))); };
  size_t row = 0;
  if constexpr (From::is_plain && To::is_plain) {
    for (; count - row >= keys_together; row += keys_together) {
      size_t places[keys_together];
      host::unrolled<keys_together>([&](size_t i) { places[i] = value_at(row + i); });
      host::unrolled<keys_together>([&](size_t i) { places[i] = next[places[i]]++; });
      host::unrolled<keys_together>([&](size_t i) { host::put_row<true>(from, row + i, to, places[i]); });
    }
  }
  for (; row != count; ++row) {
    host::put_row<true>(from, row, to, next[value_at(row)]++);
  }
}

// Turns counts into first places, and returns the largest count.
__attribute__((noinline)) inline size_t counts_to_starts(size_t* counts, size_t values) {
  size_t most = 0;
  for (size_t value = 0, next = 0; value != values; ++value) {
    most = larger(most, counts[value]);
    next += std::exchange(counts[value], next);
  }
  return most;
}

// Turns each block's counts into its first places. `starts` gets where each value starts, and then the end.
__attribute__((noinline)) inline void counts_to_places(size_t* counts, size_t blocks, size_t values,
                                                       size_t* starts) {
  size_t next = 0;
  for (size_t value = 0; value != values; ++value) {
    starts[value] = next;
    for (size_t block = 0; block != blocks; ++block) {
      next += std::exchange(counts[block * values + value], next);
    }
  }
  starts[values] = next;
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
