// Cuts a run into a narrow head, an aligned body and a narrow tail.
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

}  // namespace detail
THRUST_EXT_NAMESPACE_END
