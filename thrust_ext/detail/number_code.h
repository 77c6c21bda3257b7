// The code of a number is an unsigned integer that sorts as the number does.
#pragma once

#include <thrust_ext/detail/arithmetic.h>
#include <cstring>
#include <type_traits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

#ifdef __SIZEOF_INT128__
using widest_code = __uint128_t;
#else
using widest_code = std::uint64_t;
#endif

template <size_t Bits>
using unsigned_of = std::conditional_t<
    Bits <= 8, std::uint8_t,
    std::conditional_t<Bits <= 16, std::uint16_t,
                       std::conditional_t<Bits <= 32, std::uint32_t,
                                          std::conditional_t<Bits <= 64, std::uint64_t, widest_code>>>>;

template <class T>
inline constexpr bool has_number_code =
    std::is_arithmetic_v<T> && !std::is_same_v<T, long double> && sizeof(T) <= 8;

template <class Number>
struct number_code {
  using code = unsigned_of<8 * sizeof(Number)>;
  static constexpr unsigned sign_place = 8 * sizeof(Number) - 1;
  static constexpr auto sign = static_cast<code>(code{std::is_signed_v<Number>} << sign_place);

  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE static code of(Number number) {
    code bits = bits_of(number);
    if constexpr (std::is_floating_point_v<Number>) {
      // Negating the magnitude gives both zeros one code, so that they keep their order.
      const code is_negative = 0 - (bits >> sign_place);
      bits = ((bits & ~sign) ^ is_negative) - is_negative;
    }
    return static_cast<code>(bits ^ sign);
  }

  // Negative zero comes back as zero.
  THRUST_EXT_HOST_DEVICE static Number number_of(code coded) {
    auto bits = static_cast<code>(coded ^ sign);
    if constexpr (std::is_floating_point_v<Number>) {
      bits = (bits & sign) == 0 ? bits : (0 - bits) | sign;
    }
    Number number;
    std::memcpy(&number, &bits, sizeof(number));
    return number;
  }

  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE static code bits_of(Number number) {
    code bits = 0;
    std::memcpy(&bits, &number, sizeof(bits));
    return bits;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
