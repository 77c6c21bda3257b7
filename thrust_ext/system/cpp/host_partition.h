// Partitions in place on the host.
#pragma once

#include <thrust_ext/system/cpp/host_compact.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

// The unmarked elements wait at the front of a buffer. Its back always has room for a round's marked ones.
template <class T, class Range>
struct partitioned_column {
  Range range;
  T* buffer;
  size_t count;

  template <class Executor>
  void move(const marked_round& round) const {
    cpp::column<false>(range, buffer).template move<Executor>(round);
    cpp::move_to_front<Executor>(round, range, buffer + count);
  }
};

template <class Call, class T, class Policy, class Marker, class Range>
size_t partition_stably(Policy& policy, size_t count, const Marker& marker, Range range) {
  using executor = typename Call::executor;
  temporary<T, Policy> buffer(policy, count);
  const size_t marked =
      cpp::compact<Call>(count, marker, partitioned_column<T, Range>{range, buffer.data(), count});
  if (marked != 0 && marked != count) {
    const size_t blocks = count - marked <= max_unshared_elements ? 1 : cpp::blocks_for(executor::threads());
    cpp::copy_in_blocks<executor>(buffer.data(), block_cut::even(count - marked, blocks),
                                  detail::advanced(range, marked));
  }
  return marked;
}

// Does at once what `swaps` swaps of neighbouring marked elements would do. The few unmarked elements before
// them end up behind them, rotated by one place for each swap.
template <class T>
THRUST_EXT_ALWAYS_INLINE void roll_past(T* front, size_t unmarked, size_t swaps) {
  alignas(T) byte held[mask_bits * sizeof(T)];
  const size_t turn = swaps % unmarked;
  std::memcpy(held, front, unmarked * sizeof(T));
  std::memmove(static_cast<void*>(front), front + unmarked, swaps * sizeof(T));
  std::memcpy(static_cast<void*>(front + swaps), held + turn * sizeof(T), (unmarked - turn) * sizeof(T));
  std::memcpy(static_cast<void*>(front + swaps + unmarked - turn), held, turn * sizeof(T));
}

template <class T, class Range>
THRUST_EXT_FLAT_CODE void swap_marked_to_front(const marked_round& round, Range range) {
  const size_t end = round.cut().count;
  size_t placed = round.before(0);
  const auto swap_with = [&](size_t index) {
    Range front = detail::advanced(range, placed++);
    Range marked = detail::advanced(range, index);
    const T displaced = *front;
    detail::assign(*front, *marked);
    detail::assign(*marked, displaced);
  };
  for (size_t begin = 0; begin < end; begin += mask_bits) {
    const size_t first = round.start() + begin;
    std::uint64_t mask = round.mask_at(begin, end);
    if (mask != UINT64_MAX) {
      for (; mask != 0; mask &= mask - 1) {
        swap_with(first + first_mark(mask));
      }
      continue;
    }
    if constexpr (std::is_pointer_v<Range> && sizeof(T) <= line_bytes) {
      if (first != placed && first - placed < mask_bits) {
        while (begin + mask_bits < end && round.mask_at(begin + mask_bits, end) == UINT64_MAX) {
          begin += mask_bits;
        }
        const size_t swaps = round.start() + begin + mask_bits - first;
        cpp::roll_past(range + placed, first - placed, swaps);
        placed += swaps;
        continue;
      }
    }
    if (first == placed) {
      placed += mask_bits;
      continue;
    }
    for (size_t i = 0; i != mask_bits; ++i) {
      swap_with(first + i);
    }
  }
}

// Stock's `partition` swaps each marked element with the first unmarked one. The order in which that leaves
// the others is a chain from one swap to the next, so only the marking is parallel.
template <class Call, class T, class Marker, class Range>
__attribute__((noinline)) size_t partition_as_stock(size_t count, const Marker& marker, Range range) {
  using executor = typename Call::executor;
  marked_round round(count, executor::threads(), Call::functor.is_cheap);
  while (round.next()) {
    round.mark<executor, Call::functor.is_known>(marker);
    cpp::swap_marked_to_front<T>(round, range);
  }
  return round.before(0);
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
