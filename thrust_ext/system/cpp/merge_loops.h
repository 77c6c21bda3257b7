// Merges two sorted tables on one thread. Among equal keys, those of the first table come first.
//
// Whatever the comparator answers, each row comes out exactly once.
#pragma once

#include <thrust_ext/system/cpp/select_loop.h>
#include <thrust_ext/system/cpp/table.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

template <class Less, class A, class B>
THRUST_EXT_ALWAYS_INLINE bool comes_before(Less& less, const A& a, size_t a_row, const B& b, size_t b_row) {
  return static_cast<bool>(detail::call(less, *a.key(a_row), *b.key(b_row)));
}

// The first of the rows from `low` to `high` for which `is_early` does not hold.
template <class IsEarly>
size_t end_of_early(size_t low, size_t high, const IsEarly& is_early) {
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (is_early(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// How many of the first `merged` rows of the merge come from `a`.
template <class A, class B, class Less>
THRUST_EXT_FLAT_CODE size_t rows_from_first(A a, size_t a_count, B b, size_t b_count, size_t merged,
                                            Less& less) {
  return cpp::end_of_early(merged - smaller(merged, b_count), smaller(merged, a_count),
                           [&](size_t row) { return !cpp::comes_before(less, b, merged - row - 1, a, row); });
}

// Whether the processor would guess the branches of the merge, going by its first rows.
template <class A, class B, class Less>
THRUST_EXT_FLAT_CODE bool merges_predictably(A a, size_t a_count, B b, size_t b_count, Less& less) {
  if (smaller(a_count, b_count) < larger(mask_bits, larger(a_count, b_count) / 16)) {
    return true;
  }
  std::uint64_t mask = 0;
  for (size_t step = 0, from_b = 0; step != mask_bits; ++step) {
    const bool takes_b = cpp::comes_before(less, b, from_b, a, step - from_b);
    mask |= std::uint64_t{takes_b} << step;
    from_b += size_t{takes_b};
  }
  return cpp::suits_branches(mask) || cpp::suits_branches(~mask);
}

// Whether a row of either table can be chosen without a branch.
template <class A, class B, class Out>
inline constexpr bool may_choose_rows = A::is_plain && Out::is_plain && std::is_same_v<A, B>;

template <class Table, class Out>
THRUST_EXT_ALWAYS_INLINE void put_either(bool takes_second, const Table& first, const Table& second,
                                         const Out& out, size_t place) {
  if constexpr (std::is_integral_v<std::remove_pointer_t<decltype(first.keys)>>) {
    const auto one = *first.keys;
    const auto two = *second.keys;
    detail::assign(out.keys[place], takes_second ? two : one);
  } else {
    detail::assign(out.keys[place], *cpp::either(takes_second, first.keys, second.keys));
  }
  if constexpr (Table::has_values) {
    detail::assign(out.values[place], *cpp::either(takes_second, first.values, second.values));
  }
}

// The rows that a merge has yet to take.
struct merge_window {
  size_t a_begin;
  size_t a_end;
  size_t b_begin;
  size_t b_end;
};

// Merges from both ends at once and without branches, while both tables have a few rows left. If the
// comparator is no order, the ends may take the same row, and then all is left to do again.
template <class Table, class Out, class Less>
THRUST_EXT_ALWAYS_INLINE merge_window merge_from_both_ends(Table a, size_t a_count, Table b, size_t b_count,
                                                           Out out, Less& less) {
  merge_window rest{0, a_count, 0, b_count};
  for (size_t steps = 0;
       (steps = smaller(rest.a_end - rest.a_begin, rest.b_end - rest.b_begin)) >= max_merge_insertion / 2;) {
    size_t front = rest.a_begin + rest.b_begin;
    size_t back = rest.a_end + rest.b_end - 1;
    size_t b_front = rest.b_begin;
    size_t a_back = rest.a_end - 1;
    for (const size_t end = front + steps; front != end; ++front, --back) {
      const Table a_first = a + (front - b_front);
      const Table b_first = b + b_front;
      const bool takes_b = cpp::comes_before(less, b_first, 0, a_first, 0);
      cpp::put_either(takes_b, a_first, b_first, out, front);
      b_front += size_t{takes_b};
      const Table a_last = a + a_back;
      const Table b_last = b + (back - a_back - 1);
      const bool takes_a = cpp::comes_before(less, b_last, 0, a_last, 0);
      cpp::put_either(takes_a, b_last, a_last, out, back);
      a_back -= size_t{takes_a};
    }
    rest = {front - b_front, a_back + 1, b_front, back - a_back};
    if (rest.a_begin > rest.a_end || rest.b_begin > rest.b_end) {
      return {0, a_count, 0, b_count};
    }
  }
  return rest;
}

template <bool Moves, class A, class B, class Out, class Less>
THRUST_EXT_FLAT_CODE void merge_rows(A a, size_t a_count, B b, size_t b_count, Out out, Less& less) {
  merge_window rest{0, a_count, 0, b_count};
  if (a_count != 0 && b_count != 0 && cpp::comes_before(less, b, 0, a, a_count - 1)) {
    if (cpp::comes_before(less, b, b_count - 1, a, 0)) {
      cpp::put_rows<Moves>(b, b_count, out);
      rest.b_begin = b_count;
    } else if constexpr (may_choose_rows<A, B, Out>) {
      if (a_count + b_count < min_probed_merge_elements ||
          !cpp::merges_predictably(a, a_count, b, b_count, less)) {
        rest = cpp::merge_from_both_ends(a, a_count, b, b_count, out, less);
      }
    }
    while (rest.a_begin != rest.a_end && rest.b_begin != rest.b_end) {
      const size_t place = rest.a_begin + rest.b_begin;
      if (cpp::comes_before(less, b, rest.b_begin, a, rest.a_begin)) {
        cpp::put_row<Moves>(b, rest.b_begin++, out, place);
      } else {
        cpp::put_row<Moves>(a, rest.a_begin++, out, place);
      }
    }
  }
  if (rest.a_begin != rest.a_end) {
    cpp::put_rows<Moves>(a + rest.a_begin, rest.a_end - rest.a_begin, out + (rest.a_begin + rest.b_begin));
  }
  if (rest.b_begin != rest.b_end) {
    cpp::put_rows<Moves>(b + rest.b_begin, rest.b_end - rest.b_begin, out + (rest.a_end + rest.b_begin));
  }
}

// Merges a long stretch in parts, so that each is merged in the way that suits it.
template <bool Moves, class A, class B, class Out, class Less>
void merge_in_parts(A a, size_t a_count, B b, size_t b_count, Out out, Less less) {
  constexpr size_t part = 32 * kib;
  for (size_t a_done = 0, b_done = 0, length = 0;
       (length = smaller(part, a_count + b_count - a_done - b_done)) != 0;) {
    const size_t from_a =
        cpp::rows_from_first(a + a_done, a_count - a_done, b + b_done, b_count - b_done, length, less);
    cpp::merge_rows<Moves>(a + a_done, from_a, b + b_done, length - from_a, out + (a_done + b_done), less);
    a_done += from_a;
    b_done += length - from_a;
  }
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
