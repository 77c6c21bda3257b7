// Merges sorted tables, and sorts by merging. Among equal keys, those of the first table come first.
//
// Whatever the comparator answers, each row comes out exactly once.
#pragma once

#include <thrust_ext/system/host/blocks.h>
#include <thrust_ext/system/host/compact/masks.h>
#include <thrust_ext/system/host/sort/table.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// From here on, a merge tries whether the processor could guess its branches.
inline constexpr size_t min_probed_merge_elements = 512;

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
  return host::end_of_early(merged - smaller(merged, b_count), smaller(merged, a_count), [&](size_t row) {
    return !host::comes_before(less, b, merged - row - 1, a, row);
  });
}

// Whether the processor would guess the branches of the merge, going by its first rows.
template <class A, class B, class Less>
THRUST_EXT_FLAT_CODE bool merges_predictably(A a, size_t a_count, B b, size_t b_count, Less& less) {
  if (smaller(a_count, b_count) < larger(mask_bits, larger(a_count, b_count) / 16)) {
    return true;
  }
  std::uint64_t mask = 0;
  for (size_t step = 0, from_b = 0; step != mask_bits; ++step) {
    const bool takes_b = host::comes_before(less, b, from_b, a, step - from_b);
    mask |= std::uint64_t{takes_b} << step;
    from_b += size_t{takes_b};
  }
  return host::suits_branches(mask) || host::suits_branches(~mask);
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
    detail::assign(out.keys[place], *host::either(takes_second, first.keys, second.keys));
  }
  if constexpr (Table::has_values) {
    detail::assign(out.values[place], *host::either(takes_second, first.values, second.values));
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
      const bool takes_b = host::comes_before(less, b_first, 0, a_first, 0);
      host::put_either(takes_b, a_first, b_first, out, front);
      b_front += size_t{takes_b};
      const Table a_last = a + a_back;
      const Table b_last = b + (back - a_back - 1);
      const bool takes_a = host::comes_before(less, b_last, 0, a_last, 0);
      host::put_either(takes_a, b_last, a_last, out, back);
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
  if (a_count != 0 && b_count != 0 && host::comes_before(less, b, 0, a, a_count - 1)) {
    if (host::comes_before(less, b, b_count - 1, a, 0)) {
      host::put_rows<Moves>(b, b_count, out);
      rest.b_begin = b_count;
    } else if constexpr (may_choose_rows<A, B, Out>) {
      if (a_count + b_count < min_probed_merge_elements ||
          !host::merges_predictably(a, a_count, b, b_count, less)) {
        rest = host::merge_from_both_ends(a, a_count, b, b_count, out, less);
      }
    }
    // This loop is for branches that can be guessed. Each tests only its own end, which keeps it a branch.
    if (rest.a_begin != rest.a_end && rest.b_begin != rest.b_end) {
      for (size_t place = rest.a_begin + rest.b_begin;; ++place) {
        if (host::comes_before(less, b, rest.b_begin, a, rest.a_begin)) {
          host::put_row<Moves>(b, rest.b_begin, out, place);
          if (++rest.b_begin == rest.b_end) {
            break;
          }
        } else {
          host::put_row<Moves>(a, rest.a_begin, out, place);
          if (++rest.a_begin == rest.a_end) {
            break;
          }
        }
      }
    }
  }
  if (rest.a_begin != rest.a_end) {
    host::put_rows<Moves>(a + rest.a_begin, rest.a_end - rest.a_begin, out + (rest.a_begin + rest.b_begin));
  }
  if (rest.b_begin != rest.b_end) {
    host::put_rows<Moves>(b + rest.b_begin, rest.b_end - rest.b_begin, out + (rest.a_end + rest.b_begin));
  }
}

// Merges a long span in parts, so that each is merged in the way that suits it.
template <bool Moves, class A, class B, class Out, class Less>
void merge_in_parts(A a, size_t a_count, B b, size_t b_count, Out out, Less less) {
  constexpr size_t part = 32 * kib;
  for (size_t a_done = 0, b_done = 0, length = 0;
       (length = smaller(part, a_count + b_count - a_done - b_done)) != 0;) {
    const size_t from_a =
        host::rows_from_first(a + a_done, a_count - a_done, b + b_done, b_count - b_done, length, less);
    host::merge_rows<Moves>(a + a_done, from_a, b + b_done, length - from_a, out + (a_done + b_done), less);
    a_done += from_a;
    b_done += length - from_a;
  }
}

// The rows of both tables that make up one block of a merge's output.
struct merge_block {
  size_t a_begin;
  size_t a_count;
  size_t b_begin;
  size_t b_count;
};

// Plans the blocks from `first` to `last` of `cut`, as the merge of two spans. Each search starts where
// the last one ended, so the blocks fit together even if the comparator is no order.
template <class A, class B, class Less>
void plan_merge(const A& a, const B& b, merge_window rest, Less& less, const block_cut& cut, size_t first,
                size_t last, merge_block* plan) {
  for (size_t block = first; block != last; ++block) {
    const size_t length = cut.begin_of(block + 1) - cut.begin_of(block);
    const size_t from_a = host::rows_from_first(a + rest.a_begin, rest.a_end - rest.a_begin, b + rest.b_begin,
                                                rest.b_end - rest.b_begin, length, less);
    plan[block] = {rest.a_begin, from_a, rest.b_begin, length - from_a};
    rest.a_begin += from_a;
    rest.b_begin += length - from_a;
  }
}

template <class Out, class In>
bool tables_overlap(const Out& out, size_t out_count, const In& in, size_t in_count) {
  return detail::overlap(out.keys, out_count, in.keys, in_count) ||
         detail::overlap(out.values, out_count, in.values, in_count);
}

template <class Call>
struct merges : on_blocks<Call, false, true> {
  template <class A, class B, class Out, class Less>
  static reason why_not_now(size_t count, const A& a, size_t a_count, const B& b, const Out& out,
                            const Less& /*less*/) {
    const bool overlaps =
        host::tables_overlap(out, count, a, a_count) || host::tables_overlap(out, count, b, count - a_count);
    return overlaps ? reason::overlap : merges::on_blocks::why_not_now(count);
  }

  template <class Policy, class A, class B, class Out, class Less>
  __attribute__((noinline)) static const char* run(Policy& /*policy*/, size_t /*found*/, size_t count, A a,
                                                   size_t a_count, B b, Out out, Less less) {
    using executor = typename Call::executor;
    const block_cut cut =
        block_cut::even(count, detail::smaller(host::blocks_for(executor::threads()), count / kib));
    block_values<merge_block> plan(cut.blocks);
    host::plan_merge(a, b, {0, a_count, 0, count - a_count}, less, cut, 0, cut.blocks, plan.data());
    host::for_blocks<executor>(cut, [&](size_t block, size_t begin, size_t /*end*/) {
      const merge_block& part = plan[block];
      host::merge_in_parts<false>(a + part.a_begin, part.a_count, b + part.b_begin, part.b_count, out + begin,
                                  less);
    });
    return "blocks";
  }
};

// Sorts rows that are in the range on one thread, and leaves them on the `target` side.
template <class Sides, class Less>
void merge_sort_alone(const Sides& rows, size_t count, side target, Less& less) {
  if (count <= max_merge_insertion) {
    rows.insert(side::range, count, target, less);
    return;
  }
  const size_t half = count / 2;
  host::merge_sort_alone(rows, half, other(target), less);
  host::merge_sort_alone(rows + half, count - half, other(target), less);
  rows.from(other(target), [&](auto from, auto to) {
    host::merge_rows<true>(from, half, from + half, count - half, to, less);
  });
}

// Each thread sorts a few spans. Then all threads merge those in pairs, level by level.
template <class Executor, class Sides, class Less>
__attribute__((noinline)) void merge_sort(const Sides& rows, size_t count, Less less) {
  const size_t threads = Executor::threads();
  // The spans are a power of two. If the threads are not, more spans even out their shares.
  const size_t wanted =
      smaller(smaller((threads & (threads - 1)) == 0 ? threads : 3 * threads, max_blocks), count / 256);
  size_t spans = 1;
  side sorted_on = side::range;
  for (; spans < wanted; spans *= 2) {
    sorted_on = other(sorted_on);
  }
  size_t blocks_each =
      spans > 1 && spans < 4 * threads && 4 * spans <= max_blocks && count >= 16 * kib * spans ? 4 : 1;
  const block_cut cut = block_cut::even(count, spans * blocks_each);
  block_values<merge_block> plan(cut.blocks);
  host::for_blocks<Executor>(
      block_cut::even(spans, spans), [&](size_t span, size_t /*begin*/, size_t /*end*/) {
        const size_t begin = cut.begin_of(span * blocks_each);
        Less own = less;
        host::merge_sort_alone(rows + begin, cut.begin_of((span + 1) * blocks_each) - begin, sorted_on, own);
      });

  for (; blocks_each != cut.blocks; blocks_each *= 2, sorted_on = other(sorted_on)) {
    rows.from(sorted_on, [&](auto from, auto to) {
      for (size_t first = 0; first != cut.blocks; first += 2 * blocks_each) {
        const size_t middle = cut.begin_of(first + blocks_each);
        const size_t last = first + 2 * blocks_each;
        host::plan_merge(from, from, {cut.begin_of(first), middle, middle, cut.begin_of(last)}, less, cut,
                         first, last, plan.data());
      }
      host::for_blocks<Executor>(cut, [&](size_t block, size_t begin, size_t /*end*/) {
        const merge_block& part = plan[block];
        host::merge_in_parts<true>(from + part.a_begin, part.a_count, from + part.b_begin, part.b_count,
                                   to + begin, less);
      });
    });
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
