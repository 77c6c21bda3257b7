// The set operations on the host. The first pass counts each block's output, and the second writes it.
//
// Equal keys pair off in order: the third in one table with the third in the other. A block's edge never
// parts a pair.
#pragma once

#include <thrust_ext/detail/verdict.h>
#include <thrust_ext/system/host/sort/merge.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Which keys an operation keeps. Of a pair it keeps the first table's row, and only a merge keeps both.
enum class set_rule : std::uint8_t { merge, in_either, in_both, in_first_only, in_one_only };

template <set_rule Rule>
inline constexpr bool keeps_first = Rule != set_rule::in_both;
template <set_rule Rule>
inline constexpr bool keeps_second = Rule == set_rule::in_either || Rule == set_rule::in_one_only;
template <set_rule Rule>
inline constexpr bool keeps_pairs = Rule == set_rule::in_either || Rule == set_rule::in_both;

// Takes a block of about `length` rows from the front of `rest`.
template <class A, class B, class Less>
__attribute__((noinline)) merge_block take_set_block(const A& a, const B& b, merge_window& rest,
                                                     size_t length, Less& less) {
  const size_t a_count = rest.a_end - rest.a_begin;
  const size_t b_count = rest.b_end - rest.b_begin;
  length = smaller(length, a_count + b_count);
  size_t a_cut = rest.a_begin +
                 host::rows_from_first(a + rest.a_begin, a_count, b + rest.b_begin, b_count, length, less);
  size_t b_cut = rest.b_begin + (length - (a_cut - rest.a_begin));
  // The merge has taken the first table's equal keys first. Trade some of them for their partners.
  if (a_cut != rest.a_begin && b_cut != rest.b_end && !host::comes_before(less, a, a_cut - 1, b, b_cut)) {
    const size_t a_equal = host::end_of_early(
        rest.a_begin, a_cut, [&](size_t row) { return host::comes_before(less, a, row, b, b_cut); });
    const size_t b_equal = host::end_of_early(
        rest.b_begin, b_cut, [&](size_t row) { return host::comes_before(less, b, row, a, a_cut - 1); });
    const size_t b_equal_end = host::end_of_early(
        b_cut, rest.b_end, [&](size_t row) { return !host::comes_before(less, a, a_cut - 1, b, row); });
    const size_t a_taken = a_cut - a_equal;
    const size_t b_taken = b_cut - b_equal;
    if (a_taken > b_taken) {
      const size_t pairs = smaller((a_taken + b_taken) / 2, b_equal_end - b_equal);
      a_cut = a_equal + (b_equal + pairs == b_equal_end ? a_taken + b_taken - pairs : pairs);
      b_cut = b_equal + pairs;
    }
  }
  const merge_block block{rest.a_begin, a_cut - rest.a_begin, rest.b_begin, b_cut - rest.b_begin};
  rest.a_begin = a_cut;
  rest.b_begin = b_cut;
  return block;
}

// Returns how many rows the block keeps. With `Writes` it writes them too, and never more than `room`.
template <set_rule Rule, bool Writes, class A, class B, class Out, class Less>
THRUST_EXT_FLAT_CODE size_t combine_sets(A a, size_t a_count, B b, size_t b_count, Out out, size_t room,
                                         Less less) {
  size_t a_row = 0;
  size_t b_row = 0;
  size_t kept = 0;
  const auto goes_on = [&] { return a_row != a_count && b_row != b_count && (!Writes || kept != room); };
  if constexpr (may_choose_rows<A, std::conditional_t<keeps_second<Rule>, B, A>, Out>) {
    for (const bool guesses = host::merges_predictably(a, a_count, b, b_count, less);
         !guesses && goes_on();) {
      const bool a_is_first = host::comes_before(less, a, a_row, b, b_row);
      const bool b_is_first = host::comes_before(less, b, b_row, a, a_row) > a_is_first;
      // A row that is not kept is overwritten by the next.
      if constexpr (Writes && keeps_second<Rule>) {
        host::put_either(b_is_first, a + a_row, b + b_row, out, kept);
      } else if constexpr (Writes) {
        host::put_row<false>(a, a_row, out, kept);
      }
      kept += size_t{keeps_first<Rule> && a_is_first} + size_t{keeps_second<Rule> && b_is_first} +
              size_t{keeps_pairs<Rule> && a_is_first == b_is_first};
      a_row += size_t{!b_is_first};
      b_row += size_t{!a_is_first};
    }
  }
  const auto keep = [&](const auto& from, size_t row) {
    if constexpr (Writes) {
      host::put_row<false>(from, row, out, kept);
    }
    ++kept;
  };
  while (goes_on()) {
    if (host::comes_before(less, a, a_row, b, b_row)) {
      if constexpr (keeps_first<Rule>) {
        keep(a, a_row);
      }
      ++a_row;
    } else if (host::comes_before(less, b, b_row, a, a_row)) {
      if constexpr (keeps_second<Rule>) {
        keep(b, b_row);
      }
      ++b_row;
    } else {
      if constexpr (keeps_pairs<Rule>) {
        keep(a, a_row);
      }
      ++a_row, ++b_row;
    }
  }
  const auto keep_rest = [&](const auto& from, size_t count) {
    count = smaller(count, room - kept);
    if (Writes && count != 0) {
      host::put_rows<false>(from, count, out + kept);
    }
    kept += count;
  };
  if constexpr (keeps_first<Rule>) {
    keep_rest(a + a_row, a_count - a_row);
  }
  if constexpr (keeps_second<Rule>) {
    keep_rest(b + b_row, b_count - b_row);
  }
  return kept;
}

template <class Out, class In>
bool tables_overlap(const Out& out, size_t out_count, const In& in, size_t in_count) {
  return detail::overlap(out.keys, out_count, in.keys, in_count) ||
         detail::overlap(out.values, out_count, in.values, in_count);
}

// Neither table is empty.
template <class Executor, set_rule Rule, class A, class B, class Out, class Less>
__attribute__((noinline)) outcome set_operation(A a, size_t a_count, B b, size_t b_count, Out out, Less less,
                                                size_t& kept) {
  // Stock stops at the end of either table, and does not read the rows after that which it would not keep.
  merge_window rest{0, a_count, 0, b_count};
  if constexpr (!keeps_first<Rule>) {
    rest.a_end = host::end_of_early(
        0, a_count, [&](size_t row) { return !host::comes_before(less, b, b_count - 1, a, row); });
  }
  if constexpr (!keeps_second<Rule>) {
    rest.b_end = host::end_of_early(
        0, b_count, [&](size_t row) { return !host::comes_before(less, a, a_count - 1, b, row); });
  }
  if (rest.a_end + rest.b_end < min_shared_elements) {
    return declined(reason::size);
  }
  const block_cut cut = host::cut_merge(rest.a_end + rest.b_end, Executor::threads());
  block_values<merge_block> plan(cut.blocks);
  for (size_t block = 0; block != cut.blocks; ++block) {
    plan[block] = host::take_set_block(a, b, rest, block + 1 == cut.blocks ? SIZE_MAX : cut.length, less);
  }
  size_t starts[max_blocks + 1] = {};
  host::for_blocks<Executor>(cut, [&](size_t block, size_t /*begin*/, size_t /*end*/) {
    const merge_block& part = plan[block];
    starts[block + 1] = host::combine_sets<Rule, false>(a + part.a_begin, part.a_count, b + part.b_begin,
                                                        part.b_count, out, SIZE_MAX, less);
  });
  for (size_t block = 0; block != cut.blocks; ++block) {
    starts[block + 1] += starts[block];
  }
  kept = starts[cut.blocks];
  if (kept != 0 &&
      (host::tables_overlap(out, kept, a, a_count) || host::tables_overlap(out, kept, b, b_count))) {
    return declined(reason::overlap);
  }
  host::for_blocks<Executor>(
      cut,
      [&](size_t block, size_t /*begin*/, size_t /*end*/) {
        const merge_block& part = plan[block];
        host::combine_sets<Rule, true>(a + part.a_begin, part.a_count, b + part.b_begin, part.b_count,
                                       out + starts[block], starts[block + 1] - starts[block], less);
      },
      kept == 0);
  return done("blocks");
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
