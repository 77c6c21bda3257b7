// Compactions on the host. Each lap is marked, and then each block copies what it keeps.
#pragma once

#include <thrust_ext/system/host/compact/marks.h>
#include <thrust_ext/system/host/temporaries.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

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
  host::for_blocks<Executor>(cut, [=](size_t /*block*/, size_t begin, size_t end) {
    host::run_flat(
        [&] { host::copy_elements(detail::advanced(in, begin), end - begin, detail::advanced(out, begin)); });
  });
}

template <class In, class Out>
THRUST_EXT_FLAT_CODE void copy_block(const marked_lap& lap, size_t begin, size_t end, In in, Out out) {
  for (; begin < end; begin += mask_bits) {
    const In from = detail::advanced(in, begin);
    std::uint64_t mask = lap.mask_at(begin);
    if (mask == UINT64_MAX) {
      host::copy_elements(from, mask_bits, out);
      out += mask_bits;
      continue;
    }
    for (; mask != 0; mask &= mask - 1, ++out) {
      detail::assign(*out, *detail::advanced(from, first_mark(mask)));
    }
  }
}

// Copies a lap's marked elements from `in`, which is at the lap's start, to `out`, which is
// where the first of them goes.
template <class Executor, class In, class Out>
void copy_lap(const marked_lap& lap, In in, Out out, bool is_in_order = false) {
  const auto copy = [&lap, in, out](size_t block, size_t begin, size_t end) {
    const size_t skipped = lap.before(block) - lap.before(0);
    host::copy_block(lap, begin, end, in, detail::advanced(out, skipped));
  };
  host::for_blocks<Executor>(lap.cut(), copy, is_in_order);
}

inline size_t kept_in(const marked_lap& lap) {
  return lap.before(lap.cut().blocks) - lap.before(0);
}

// A column is a range that a compaction moves by the marks. This one goes to another range.
template <class In, class Out>
struct copied_column {
  In in;
  Out out;

  template <class Executor>
  void move(const marked_lap& lap) const {
    if (const size_t kept = host::kept_in(lap); kept != 0) {
      const In from = detail::advanced(in, lap.start());
      const Out to = detail::advanced(out, lap.before(0));
      // Thrust forbids an overlap, but where stock runs on one thread, a program can compact in place this
      // way.
      host::copy_lap<Executor>(lap, from, to, detail::overlap(to, kept, from, lap.cut().count));
    }
  }
};

// Moves a lap's marked elements up to the earlier ones. While one block would overwrite what another has
// yet to read, they go through the room before `buffer_end`, unless that is null.
template <class Executor, class Range, class T>
void move_to_front(const marked_lap& lap, Range range, T* buffer_end) {
  const size_t kept = host::kept_in(lap);
  const size_t kept_end = lap.before(0) + kept;
  if (kept == 0 || kept_end == lap.start() + lap.cut().count) {
    return;
  }
  const Range from = detail::advanced(range, lap.start());
  const Range to = detail::advanced(range, lap.before(0));
  const bool overlaps = kept_end > lap.start();
  if (overlaps && buffer_end != nullptr && lap.cut().blocks > 1) {
    host::copy_lap<Executor>(lap, from, buffer_end - kept);
    host::copy_in_blocks<Executor>(buffer_end - kept, block_cut::even(kept, lap.cut().blocks), to);
  } else {
    host::copy_lap<Executor>(lap, from, to, overlaps);
  }
}

// A column whose marked elements move to its own front.
template <class T, class Policy, class Range>
class column_in_place {
 public:
  column_in_place(Policy& policy, Range range, size_t count)
      : range_(range),
        room_(count <= max_unshared_elements ? 0 : smaller(count, compaction_lap_elements(count))),
        buffer_(policy, room_) {}

  template <class Executor>
  void move(const marked_lap& lap) {
    host::move_to_front<Executor>(lap, range_, buffer_.data() + room_);
  }

 private:
  Range range_;
  size_t room_;
  temporary<T, Policy> buffer_;
};

// Returns the number of marks.
template <class Call, class Marker, class... Columns>
__attribute__((noinline)) size_t compact(size_t count, const Marker& marker, Columns&&... columns) {
  using executor = typename Call::executor;
  marked_lap lap(count, executor::threads(), Call::functor.is_cheap, compaction_lap_elements(count));
  while (lap.next()) {
    lap.mark<executor, Call::functor.is_known>(marker);
    (columns.template move<executor>(lap), ...);
  }
  return lap.before(0);
}

// A range of T that is compacted where it is.
template <class T, class Range>
struct own_column {
  Range in;
  Range out = in;
};

template <class Call>
using compaction_base =
    on_blocks<Call, Call::system::stock_selects_in_parallel, !Call::system::stock_selects_in_parallel>;

template <class Call>
struct copying_compactions : compaction_base<Call> {
  template <class Policy, class Marker, class... Columns>
  static const char* run(Policy& /*policy*/, size_t& kept, size_t count, const Marker& marker,
                         const Columns&... columns) {
    kept = host::compact<Call>(count, marker, columns...);
    return "blocks";
  }
};

template <class Call>
struct compactions_in_place : compaction_base<Call> {
  template <class Policy, class Marker, class... T, class... Ranges>
  static const char* run(Policy& policy, size_t& kept, size_t count, const Marker& marker,
                         const own_column<T, Ranges>&... columns) {
    const auto compact_by = [&](const auto& marks) {
      return host::compact<Call>(count, marks,
                                 column_in_place<T, Policy, Ranges>(policy, columns.in, count)...);
    };
    // On OpenMP, stock calls the predicate on every element before it moves any, so an unknown one may read
    // the range.
    if constexpr (Call::executor::stock_compacts_by_scans && !Call::functor.is_known) {
      block_values<std::uint64_t> masks(ceil_div(count, mask_bits));
      kept = compact_by(host::mark_whole<typename Call::executor>(marker, count, masks.data()));
    } else {
      kept = compact_by(marker);
    }
    return "blocks";
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
