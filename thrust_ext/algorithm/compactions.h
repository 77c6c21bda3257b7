// copy_if, remove, remove_if and their _copy forms, on TBB and OpenMP.
#pragma once

#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/algorithm/equality.h>
#include <thrust_ext/system/cpp/host_compact.h>
#include <thrust_ext/system/cpp/ordered_compact.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Marks the elements for which the predicate's answer is `Wanted`. On OpenMP, stock shows them as const.
// The marker may refer to `predicate`.
template <class Call, bool Wanted, handed As, class Stencil, class Predicate>
auto marks_of(const Stencil& stencil, Predicate& predicate) {
  using executor = typename Call::executor;
  constexpr shown what = executor::stock_compacts_by_scans ? shown::const_element : shown::element;
  const auto shared = cpp::for_threads<executor, Call::functor.is_known>(predicate);
  return cpp::marks_answers<Wanted, what, plain_t<decltype(shared)>, operand_t<Stencil, As>>{
      shared, detail::operand_of<As>(stencil)};
}

template <class System, bool HasProgramCode, class Op, class... Iterators>
using compaction_call = block_call<System, System::stock_shares_copy_if,
                                   detail::ordered_below(HasProgramCode, System::stock_shares_copy_if), false,
                                   bool, Op, Iterators...>;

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

// Whether a compaction that must keep stock's order can still do without its branches.
template <class System, class Predicate, class Input, class Stencil, class Output>
constexpr bool may_compact_in_order() {
  if constexpr (System::stock_shares_copy_if || !of_functor<Predicate>.has(expression::unknown) ||
                !is_plain_range<Stencil> || !is_plain_range<Output> ||
                !(is_plain_range<Input> || is_counter<Input>)) {
    return false;
  } else {
    using T = value_t<Output>;
    return std::is_same_v<T, value_t<Input>> && cpp::is_storable<T> &&
           takes_values<Predicate, type_list<element_t<Stencil>&>> &&
           cpp::suits_ordered_compaction<Predicate, value_t<Stencil>, T>;
  }
}

// Where it can, this runs the calls that `shared` declines in order on the calling thread.
template <class System, bool Wanted, class Job, class Predicate, class Input, class Stencil, class Output>
auto or_in_order(const Job& shared, [[maybe_unused]] Predicate predicate, [[maybe_unused]] Input input,
                 [[maybe_unused]] Stencil stencil, [[maybe_unused]] Output output) {
  if constexpr (Job::why != reason::none ||
                !detail::may_compact_in_order<System, Predicate, Input, Stencil, Output>()) {
    return shared;
  } else {
    return detail::make_job<Job::least_count>(
        shared.count, shared.element_bytes, size_t{0}, [=](auto& policy, size_t& kept) {
          if (const outcome how = shared.run(policy, kept); how.why == reason::none) {
            return how;
          }
          kept = cpp::compact_in_order<Wanted>(predicate, detail::raw_pointer(stencil),
                                               detail::operand_of(input), static_cast<size_t>(shared.count),
                                               detail::raw_pointer(output));
          return done("in_order");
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
    const auto compact = [=](auto& /*policy*/, size_t count, auto call) {
      Predicate own = predicate;
      return cpp::compact<decltype(call)>(count,
                                          detail::marks_of<decltype(call), Wanted, handed::raw>(stencil, own),
                                          cpp::column(detail::operand_of(first), detail::operand_of(output)));
    };
    constexpr bool has_program_code =
        applies_program_code<Predicate, Stencil> || copies_with_program_code<Input, Output>;
    using call = compaction_call<System, has_program_code, Predicate, Input, Stencil, Output>;
    return detail::or_in_order<System, Wanted>(detail::compaction_job<call, why>(first, last, compact),
                                               predicate, first, stencil, output)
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
    Predicate own = predicate;
    return cpp::compact_in_place<decltype(call)>(count,
                                                 detail::marks_of<decltype(call), false, As>(stencil, own),
                                                 detail::column_of(policy, first, count));
  };
  using call = compaction_call<System, applies_program_code<Predicate, Stencil> || is_opaque<Range>,
                               Predicate, Range, Stencil>;
  return detail::or_in_order<System, false>(detail::compaction_job<call, why>(first, last, compact),
                                            predicate, first, stencil, first)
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
