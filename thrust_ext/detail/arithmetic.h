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

// All three are in the unit of the run: bytes for a fill, elements for a transform.
struct run_split {
  size_t head;
  size_t body;
  size_t tail;
};

// After up to `head` units, the body takes as many whole steps as fit.
THRUST_EXT_HOST_DEVICE constexpr run_split split_run(size_t count, size_t head, size_t step) {
  head = smaller(head, count);
  const size_t tail = (count - head) % step;
  return {head, count - head - tail, tail};
}

// The x for which x * odd is 1, modulo 2^64.
THRUST_EXT_HOST_DEVICE constexpr size_t inverse_of(size_t odd) {
  size_t inverse = odd;
  for (int round = 0; round < 5; ++round) {
    inverse *= 2 - odd * inverse;  // Each round doubles the number of right bits.
  }
  return inverse;
}

// How many elements from `address` the first one on a boundary is. Where none is on one, because the
// elements are less aligned than their size, it is the first of those just past one.
template <size_t ElementBytes>
THRUST_EXT_HOST_DEVICE constexpr size_t elements_to_boundary(size_t address, size_t alignment) {
  constexpr size_t power_of_two = alignment_of(ElementBytes, size_t{1} << 20U);
  constexpr size_t inverse = inverse_of(ElementBytes / power_of_two);
  return bytes_to_boundary(address / power_of_two * inverse, larger(1, alignment / power_of_two));
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
