// Compactions and partitions on the host. Each round is marked, and then each block copies what it keeps.
#pragma once

#include <cuda/std/__iterator/reverse_iterator.h>
#include <thrust_ext/system/cpp/marks.h>
#include <thrust_ext/system/cpp/temporaries.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

template <class In, class Out>
THRUST_EXT_ALWAYS_INLINE void copy_elements(In in, size_t count, Out out) {
  if constexpr (std::is_pointer_v<Out> && points_to<std::remove_pointer_t<Out>, In> &&
                std::is_arithmetic_v<std::remove_pointer_t<Out>>) {
    std::memmove(out, in, count * sizeof(*out));
  } else {
    for (; count != 0; --count, static_cast<void>(++in), ++out) {
      detail::assign(*out, *in);
    }
  }
}

template <class Executor, class In, class Out>
void copy_in_blocks(In in, const block_cut& cut, Out out) {
  cpp::for_blocks<Executor>(cut, [=](size_t /*block*/, size_t begin, size_t end) {
    cpp::run_flat(
        [&] { cpp::copy_elements(detail::advanced(in, begin), end - begin, detail::advanced(out, begin)); });
  });
}

template <bool IsMarked, class In, class Out>
THRUST_EXT_FLAT_CODE void copy_block(const marked_round& round, size_t begin, size_t end, In in, Out out) {
  for (; begin < end; begin += mask_bits) {
    const In from = detail::advanced(in, begin);
    std::uint64_t mask = round.mask_at<IsMarked>(begin, end);
    if (mask == UINT64_MAX) {
      cpp::copy_elements(from, mask_bits, out);
      out += mask_bits;
      continue;
    }
    for (; mask != 0; mask &= mask - 1, ++out) {
      detail::assign(*out, *detail::advanced(from, first_mark(mask)));
    }
  }
}

// Copies a round's marked or unmarked elements from `in`, which is at the round's start, to `out`, which is
// where the first of them goes.
template <class Executor, bool IsMarked, class In, class Out>
void copy_round(const marked_round& round, In in, Out out, bool is_in_order = false) {
  const auto copy = [&round, in, out](size_t block, size_t begin, size_t end) {
    const size_t skipped = round.before<IsMarked>(block) - round.before<IsMarked>(0);
    cpp::copy_block<IsMarked>(round, begin, end, in, detail::advanced(out, skipped));
  };
  cpp::for_blocks<Executor>(round.cut(), copy, is_in_order);
}

template <bool IsMarked>
size_t kept_in(const marked_round& round) {
  return round.before<IsMarked>(round.cut().blocks) - round.before<IsMarked>(0);
}

// A column is a range that a compaction moves by the marks. This one goes to another range.
template <bool IsMarked, class In, class Out>
struct copied_column {
  In in;
  Out out;

  template <class Executor>
  void move(const marked_round& round) const {
    if (const size_t kept = cpp::kept_in<IsMarked>(round); kept != 0) {
      const In from = detail::advanced(in, round.start());
      const Out to = detail::advanced(out, round.before<IsMarked>(0));
      // Thrust forbids an overlap, but where stock runs on one thread, a program can compact in place this
      // way.
      cpp::copy_round<Executor, IsMarked>(round, from, to,
                                          detail::overlap(to, kept, from, round.cut().count));
    }
  }
};

template <bool IsMarked = true, class In, class Out>
copied_column<IsMarked, In, Out> column(In in, Out out) {
  return {in, out};
}

// A column whose marked elements move to its own front. While one block would overwrite what another has yet
// to read, they go through a buffer.
template <class T, class Policy, class Range>
class column_in_place {
 public:
  column_in_place(Policy& policy, Range range, size_t count)
      : range_(range),
        buffer_(policy, count <= max_unshared_elements ? 0 : smaller(count, marked_round_elements)) {}

  template <class Executor>
  void move(const marked_round& round) {
    const size_t kept = cpp::kept_in<true>(round);
    const size_t kept_end = round.before(0) + kept;
    if (kept == 0 || kept_end == round.start() + round.cut().count) {
      return;
    }
    const Range from = detail::advanced(range_, round.start());
    const Range to = detail::advanced(range_, round.before(0));
    const bool overlaps = kept_end > round.start();
    if (T* const buffer = buffer_.data(); overlaps && buffer != nullptr && round.cut().blocks > 1) {
      cpp::copy_round<Executor, true>(round, from, buffer);
      cpp::copy_in_blocks<Executor>(buffer, block_cut::even(kept, round.cut().blocks), to);
    } else {
      cpp::copy_round<Executor, true>(round, from, to, overlaps);
    }
  }

 private:
  Range range_;
  temporary<T, Policy> buffer_;
};

// Returns the number of marks.
template <class Call, class Marker, class... Columns>
__attribute__((noinline)) size_t compact(size_t count, const Marker& marker, Columns&&... columns) {
  using executor = typename Call::executor;
  marked_round round(count, executor::threads(), Call::functor.is_cheap);
  while (round.next()) {
    round.mark<executor, Call::functor.is_known>(marker);
    (columns.template move<executor>(round), ...);
  }
  return round.before(0);
}

// The marked elements fill a buffer from its front, and the others from its back. Then both return.
template <class Call, class T, class Policy, class Marker, class Range>
size_t partition_stably(Policy& policy, size_t count, const Marker& marker, Range range) {
  using executor = typename Call::executor;
  temporary<T, Policy> buffer(policy, count);
  const ::cuda::std::reverse_iterator<T*> back(buffer.data() + count);
  const size_t marked =
      cpp::compact<Call>(count, marker, cpp::column(range, buffer.data()), cpp::column<false>(range, back));
  const size_t blocks = count <= max_unshared_elements ? 1 : blocks_for(executor::threads());
  if (marked != 0 && marked != count) {
    cpp::copy_in_blocks<executor>(buffer.data(), block_cut::even(marked, blocks), range);
    cpp::copy_in_blocks<executor>(back, block_cut::even(count - marked, blocks),
                                  detail::advanced(range, marked));
  }
  return marked;
}

template <class T, class Range>
THRUST_EXT_FLAT_CODE void swap_marked_to_front(const marked_round& round, Range range) {
  const size_t start = round.start();
  const size_t end = round.cut().count;
  size_t placed = round.before(0);
  size_t begin = 0;
  for (; begin < end && placed == start + begin && round.mask_at(begin, end) == UINT64_MAX;
       begin += mask_bits) {
    placed += mask_bits;
  }
  for (Range front = detail::advanced(range, placed); begin < end; begin += mask_bits) {
    const Range from = detail::advanced(range, start + begin);
    for (std::uint64_t mask = round.mask_at(begin, end); mask != 0; mask &= mask - 1, ++front) {
      Range marked = detail::advanced(from, first_mark(mask));
      const T displaced = *front;
      detail::assign(*front, *marked);
      detail::assign(*marked, displaced);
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
