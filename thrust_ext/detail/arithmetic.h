// Size and address arithmetic. The <algorithm> and <numeric> versions cannot be called in kernels.
#pragma once

#include <thrust_ext/detail/config.h>

#include <cstddef>
#include <cstdint>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

using std::size_t;
using byte = unsigned char;

THRUST_EXT_HOST_DEVICE constexpr size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}
THRUST_EXT_HOST_DEVICE constexpr size_t larger(size_t a, size_t b) {
  return a < b ? b : a;
}
THRUST_EXT_HOST_DEVICE constexpr size_t ceil_div(size_t a, size_t b) {
  return (a + b - 1) / b;
}
THRUST_EXT_HOST_DEVICE constexpr size_t round_up(size_t a, size_t step) {
  return ceil_div(a, step) * step;
}

template <class Size>
THRUST_EXT_HOST_DEVICE constexpr size_t count_from(Size size) {
  return size > Size{0} ? static_cast<size_t>(size) : 0;
}

// The largest power of two that divides `value`, at most `limit` (a power of two).
THRUST_EXT_HOST_DEVICE constexpr size_t alignment_of(size_t value, size_t limit) {
  const size_t bits = value | limit;
  return bits & (~bits + 1);
}

THRUST_EXT_HOST_DEVICE inline size_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

// `alignment` is a power of two.
THRUST_EXT_HOST_DEVICE constexpr size_t bytes_to_boundary(size_t address, size_t alignment) {
  return (~address + 1) & (alignment - 1);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
