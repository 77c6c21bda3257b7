// Refusing bad arguments, in release builds too.
#pragma once

#include <thrust_ext/detail/arithmetic.h>
#include <cstdio>
#include <stdexcept>
#include <type_traits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Value>
THRUST_EXT_HOST_DEVICE auto printable(Value value) {
  if constexpr (std::is_integral_v<Value>) {
    return static_cast<unsigned long long>(value);
  } else {
    return value;
  }
}

// Throws std::invalid_argument, or in a kernel prints and traps. `format` shows every integer with %llu.
template <class... Values>
[[noreturn]] THRUST_EXT_HOST_DEVICE __attribute__((cold)) void refuse(const char* format, Values... values) {
#ifdef __CUDA_ARCH__
  printf(format, detail::printable(values)...);
  __trap();
  __builtin_unreachable();
#else
  char message[256];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
  std::snprintf(message, sizeof(message), format, detail::printable(values)...);
#pragma GCC diagnostic pop
  throw std::invalid_argument(message);
#endif
}

// No object is larger, so no size or offset may be.
inline constexpr size_t max_object_bytes = PTRDIFF_MAX;

// Whether `sum + a * b` is too large. `sum` is not.
THRUST_EXT_HOST_DEVICE constexpr bool overflows(size_t a, size_t b, size_t sum = 0) {
  const bool is_small = ((a | b) >> 30U) == 0 && (sum >> 62U) == 0;  // Saves the division.
  return !is_small && a != 0 && b > (max_object_bytes - sum) / a;
}

// `count` is not zero.
template <class T>
THRUST_EXT_HOST_DEVICE void check_pointer(const char* role, const T* first, size_t count) {
  if (first == nullptr) {
    refuse("thrust_ext: the %s has a null pointer but %llu elements", role, count);
  }
  if (const size_t excess = reinterpret_cast<std::uintptr_t>(first) % alignof(T); excess != 0) {
    refuse("thrust_ext: the pointer of the %s is misaligned by %llu bytes for elements of alignment %llu",
           role, excess, alignof(T));
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
