// copy_if, remove, remove_if and their _copy forms, on TBB and OpenMP.
#pragma once

#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/algorithm/equality.h>
#include <thrust_ext/system/cpp/host_compact.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Marks the elements for which the predicate's answer is `Wanted`. On OpenMP, stock shows them as const.
template <class System, bool Wanted, handed As, class Stencil, class Predicate>
auto marks_of(const Stencil& stencil, const Predicate& predicate) {
  constexpr shown what = System::executor::stock_compacts_by_scans ? shown::const_element : shown::element;
  return cpp::marks_answers<Wanted, what, Predicate, operand_t<Stencil, As>>{predicate,
                                                                             detail::operand_of<As>(stencil)};
}

template <class System, class Op, class... Iterators>
using compaction_call = block_call<System, System::stock_shares_copy_if, false, bool, Op, Iterators...>;

// A range that is compacted in place goes through a buffer.
template <class... Ranges>
inline constexpr reason why_not_movable =
    detail::first_of(why_not_block_inputs<Ranges...>, why_not_block_outputs<Ranges...>,
                     detail::unless((cpp::is_storable<value_t<Ranges>> && ...), reason::element));

template <class Policy, class Range>
auto column_of(Policy& policy, const Range& range, size_t count) {
  return cpp::column_in_place<value_t<Range>, Policy, operand_t<Range>>(policy, detail::operand_of(range),
                                                                        count);
}

// `compact(policy, count)` returns how many elements it has kept. It is compiled only if the call is ours.
template <class Call, reason Why, size_t LeastCount = 1, class Range, class Compact>
auto compaction_job([[maybe_unused]] Range first, [[maybe_unused]] Range last,
                    [[maybe_unused]] const Compact& compact) {
  if constexpr (constexpr reason why = detail::first_of(Why, Call::gain.why); why != reason::none) {
    return left<why>{};
  } else {
    return detail::block_job<Call, detail::larger(LeastCount, Call::gain.least_count)>(
        last - first, size_t{0}, [=](auto& policy, size_t count, size_t& kept) {
          kept = compact(policy, count, Call{});
          return done("blocks");
        });
  }
}

template <class System, bool Wanted>
struct copying_compaction {
  template <class Input, class Stencil, class Output, class Predicate>
  static auto rewrite(Input first, Input last, Stencil stencil, Output output, Predicate predicate) {
    // Stock's parallel form on TBB reads much of the range only once, which pays if elements are this large.
    constexpr bool stock_is_as_fast = System::stock_shares_copy_if &&
                                      !System::executor::stock_compacts_by_scans &&
                                      widest_stored_bytes<operand_t<Stencil>> > cpp::line_bytes;
    constexpr reason why =
        detail::first_of(why_not_block_inputs<Input, Stencil>, why_not_block_outputs<Output>,
                         detail::unless(!stock_is_as_fast, reason::as_fast));
    const auto compact = [=](auto& policy, size_t count, auto call) {
      return cpp::compact<decltype(call)>(policy, count,
                                          detail::marks_of<System, Wanted, handed::raw>(stencil, predicate),
                                          cpp::column(detail::operand_of(first), detail::operand_of(output)));
    };
    return detail::compaction_job<compaction_call<System, Predicate, Input, Stencil, Output>, why>(
               first, last, compact)
        .returning(offset_from{output});
  }

  template <class Input, class Output, class Predicate>
  static auto rewrite(Input first, Input last, Output output, Predicate predicate) {
    return copying_compaction::rewrite(first, last, first, output, predicate);
  }
};

template <class System>
struct algorithm<names::copy_if, System, if_host_threads<System>> : copying_compaction<System, true> {};

template <class System>
struct algorithm<names::remove_copy_if, System, if_host_threads<System>> : copying_compaction<System, false> {
};

template <class System>
struct algorithm<names::remove_copy, System, if_host_threads<System>> {
  template <class Input, class Output, class Value, if_plain_value<Value> = 0>
  static auto rewrite(Input first, Input last, Output output, const Value& value) {
    return copying_compaction<System, false>::rewrite(first, last, output,
                                                      detail::equality_with<System, Input>(value));
  }
};

// Without a stencil, stock's predicate sees a copy of the range, and so values where a zip has references.
template <class System, handed As, class Range, class Stencil, class Predicate>
auto remove_where(Range first, Range last, Stencil stencil, Predicate predicate) {
  constexpr reason why = detail::first_of(why_not_movable<Range>, why_not_block_inputs<Stencil>);
  const auto compact = [=](auto& policy, size_t count, auto call) {
    return cpp::compact_in_place<decltype(call)>(policy, count,
                                                 detail::marks_of<System, false, As>(stencil, predicate),
                                                 detail::column_of(policy, first, count));
  };
  return detail::compaction_job<compaction_call<System, Predicate, Range, Stencil>, why>(first, last, compact)
      .returning(offset_from{first});
}

template <class System>
struct algorithm<names::remove_if, System, if_host_threads<System>> {
  template <class Range, class Predicate>
  static auto rewrite(Range first, Range last, Predicate predicate) {
    return detail::remove_where<System, handed::value>(first, last, first, predicate);
  }

  template <class Range, class Stencil, class Predicate>
  static auto rewrite(Range first, Range last, Stencil stencil, Predicate predicate) {
    return detail::remove_where<System, handed::raw>(first, last, stencil, predicate);
  }
};

template <class System>
struct algorithm<names::remove, System, if_host_threads<System>> {
  template <class Range, class Value, if_plain_value<Value> = 0>
  static auto rewrite(Range first, Range last, const Value& value) {
    return detail::remove_where<System, handed::value>(first, last, first,
                                                       detail::equality_with<System, Range>(value));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
