// Turns a key into an unsigned number that sorts as the key does.
#pragma once

#include <thrust_ext/detail/number_code.h>
#include <thrust_ext/system/cpp/host_tuning.h>
#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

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
    return high != 0 ? 64 + cpp::bit_length(high) : cpp::bit_length(static_cast<std::uint64_t>(bits));
  } else {
    return 64 - static_cast<unsigned>(__builtin_clzll(bits));
  }
}

// The digit that starts at the highest of the bits. It has all of them if they span at most `widest`.
template <class Code>
digit top_digit(Code bits, unsigned width, unsigned widest) {
  const unsigned top = cpp::bit_length(bits);
  const unsigned span = top + 1 - cpp::bit_length(bits & (~bits + 1));
  width = span <= widest ? span : width;
  return {top - width, width};
}

template <class Code>
bool fits_one_digit(Code bits) {
  return cpp::top_digit(bits, digit_bits, max_digit_bits).below(bits) == 0;
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
