// Cuts a run into a head, an aligned body and a tail.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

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
