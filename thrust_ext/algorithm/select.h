// The compactions, on TBB and OpenMP: copy_if, remove, unique, partition and their variants.
#pragma once

#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/algorithm/search.h>
#include <thrust_ext/system/host/compact/compact.h>
#include <thrust_ext/system/host/compact/in_order.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Marks the elements for which the predicate's answer is `Wanted`. On OpenMP, stock shows them as const.
// The marker may refer to `predicate`.
template <class Call, bool Wanted, handed As, class Stencil, class Predicate>
auto marks_of(const Stencil& stencil, Predicate& predicate) {
  using executor = typename Call::executor;
  constexpr shown what = executor::stock_compacts_by_scans ? shown::const_element : shown::element;
  const auto shared = host::for_threads<executor, Call::functor.is_known>(predicate);
  return host::marks_answers<Wanted, what, plain_t<decltype(shared)>, operand_t<Stencil, As>>{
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
                     detail::unless((host::is_storable<value_t<Ranges>> && ...), reason::element));

template <class Policy, class Range>
auto column_of(Policy& policy, const Range& range, size_t count) {
  return host::column_in_place<value_t<Range>, Policy, operand_t<Range>>(policy, detail::operand_of(range),
                                                                         count);
}

// `compact(policy, count)` returns how many elements it has kept. It is compiled only if the call is ours.
template <class Call, reason Why, class Range, class Compact>
auto compaction_job([[maybe_unused]] Range first, [[maybe_unused]] Range last,
                    [[maybe_unused]] const Compact& compact) {
  if constexpr (constexpr reason why = detail::first_of(Why, Call::gain.why); why != reason::none) {
    return left<why>{};
  } else {
    return detail::block_job<Call>(last - first, size_t{0}, [=](auto& policy, size_t count, size_t& kept) {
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
    return std::is_same_v<T, value_t<Input>> && host::is_storable<T> &&
           takes_values<Predicate, type_list<element_t<Stencil>&>> &&
           host::suits_ordered_compaction<Predicate, value_t<Stencil>, T>;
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
          kept = host::compact_in_order<Wanted>(predicate, detail::raw_pointer(stencil),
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
                                      widest_stored_bytes<operand_t<Stencil>> > host::line_bytes;
    constexpr reason why =
        detail::first_of(why_not_block_inputs<Input, Stencil>, why_not_block_outputs<Output>,
                         detail::unless(!stock_is_as_fast, reason::as_fast));
    const auto compact = [=](auto& /*policy*/, size_t count, auto call) {
      Predicate own = predicate;
      return host::compact<decltype(call)>(
          count, detail::marks_of<decltype(call), Wanted, handed::raw>(stencil, own),
          host::column(detail::operand_of(first), detail::operand_of(output)));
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
    return host::compact_in_place<decltype(call)>(count,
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

template <class Keys, class Equal>
auto firsts_of_groups(const Keys& keys, const Equal& equal) {
  return host::marks_firsts<Equal, operand_t<Keys, handed::value>>{equal,
                                                                   detail::operand_of<handed::value>(keys)};
}

template <class Keys>
using equal_keys = stock_operators::equal_to<value_t<Keys>>;

// In place, a round still finds the key before it: that is overwritten only with itself.
template <class System, class Keys, class Equal, class... Values>
auto unique_in_place(Keys first, Keys last, Equal equal, Values... values) {
  const auto compact = [=](auto& policy, size_t count, auto call) {
    return host::compact_in_place<decltype(call)>(count, detail::firsts_of_groups(first, equal),
                                                  detail::column_of(policy, first, count),
                                                  detail::column_of(policy, values, count)...);
  };
  constexpr bool has_program_code = (applies_program_code<Equal, Keys> || ... || is_opaque<Values>);
  return detail::compaction_job<compaction_call<System, has_program_code, Equal, Keys, Values...>,
                                why_not_movable<Keys, Values...>>(first, last, compact);
}

template <class System>
struct algorithm<names::unique, System, if_host_threads<System>> {
  template <class Keys, class Equal = equal_keys<Keys>>
  static auto rewrite(Keys first, Keys last, Equal equal = {}) {
    return detail::unique_in_place<System>(first, last, equal).returning(offset_from{first});
  }
};

template <class System>
struct algorithm<names::unique_by_key, System, if_host_threads<System>> {
  template <class Keys, class Values, class Equal = equal_keys<Keys>>
  static auto rewrite(Keys first, Keys last, Values values, Equal equal = {}) {
    return detail::unique_in_place<System>(first, last, equal, values)
        .returning(detail::offsets_from(first, values));
  }
};

template <class System>
struct algorithm<names::unique_copy, System, if_host_threads<System>> {
  template <class Keys, class Output, class Equal = equal_keys<Keys>>
  static auto rewrite(Keys first, Keys last, Output output, Equal equal = {}) {
    constexpr reason why = detail::first_of(why_not_block_inputs<Keys>, why_not_block_outputs<Output>);
    const auto compact = [=](auto& /*policy*/, size_t count, auto call) {
      return host::compact<decltype(call)>(
          count, detail::firsts_of_groups(first, equal),
          host::column(detail::operand_of(first), detail::operand_of(output)));
    };
    constexpr bool has_program_code =
        applies_program_code<Equal, Keys> || copies_with_program_code<Keys, Output>;
    return detail::compaction_job<compaction_call<System, has_program_code, Equal, Keys, Output>, why>(
               first, last, compact)
        .returning(offset_from{output});
  }
};

template <class System>
struct algorithm<names::unique_by_key_copy, System, if_host_threads<System>> {
  template <class Keys, class Values, class KeysOutput, class Output, class Equal = equal_keys<Keys>>
  static auto rewrite(Keys first, Keys last, Values values, KeysOutput keys_output, Output output,
                      Equal equal = {}) {
    constexpr reason why =
        detail::first_of(why_not_block_inputs<Keys, Values>, why_not_block_outputs<KeysOutput, Output>);
    const auto compact = [=](auto& /*policy*/, size_t count, auto call) {
      return host::compact<decltype(call)>(
          count, detail::firsts_of_groups(first, equal),
          host::column(detail::operand_of(first), detail::operand_of(keys_output)),
          host::column(detail::operand_of(values), detail::operand_of(output)));
    };
    constexpr bool has_program_code = applies_program_code<Equal, Keys> ||
                                      copies_with_program_code<Keys, KeysOutput> ||
                                      copies_with_program_code<Values, Output>;
    return detail::compaction_job<
               compaction_call<System, has_program_code, Equal, Keys, Values, KeysOutput, Output>, why>(
               first, last, compact)
        .returning(detail::offsets_from(keys_output, output));
  }
};

template <class System>
struct algorithm<names::stable_partition, System, if_host_threads<System>> {
  template <class Range, class Stencil, class Predicate>
  static auto rewrite(Range first, Range last, Stencil stencil, Predicate predicate) {
    constexpr reason why = detail::first_of(why_not_movable<Range>, why_not_block_inputs<Stencil>);
    using call = compaction_call<System, applies_program_code<Predicate, Stencil> || is_opaque<Range>,
                                 Predicate, Range, Stencil>;
    const auto partition = [=](auto& policy, size_t count, auto taken) {
      Predicate own = predicate;
      return host::partition_stably<decltype(taken), value_t<Range>>(
          policy, count, detail::marks_of<decltype(taken), true, handed::raw>(stencil, own),
          detail::operand_of(first));
    };
    return detail::compaction_job<call, why>(first, last, partition).returning(offset_from{first});
  }

  template <class Range, class Predicate>
  static auto rewrite(Range first, Range last, Predicate predicate) {
    return algorithm::rewrite(first, last, first, predicate);
  }
};

template <class System>
struct copying_partition {
  template <class Input, class Stencil, class Trues, class Falses, class Predicate>
  static auto rewrite(Input first, Input last, Stencil stencil, Trues trues, Falses falses,
                      Predicate predicate) {
    constexpr reason why =
        detail::first_of(why_not_block_inputs<Input, Stencil>, why_not_block_outputs<Trues, Falses>);
    const auto partition = [=](auto& /*policy*/, size_t count, auto call) {
      Predicate own = predicate;
      const auto in = detail::operand_of(first);
      return host::compact<decltype(call)>(
          count, detail::marks_of<decltype(call), true, handed::raw>(stencil, own),
          host::column(in, detail::operand_of(trues)), host::column<false>(in, detail::operand_of(falses)));
    };
    constexpr bool has_program_code = applies_program_code<Predicate, Stencil> ||
                                      copies_with_program_code<Input, Trues> ||
                                      copies_with_program_code<Input, Falses>;
    return detail::compaction_job<
               compaction_call<System, has_program_code, Predicate, Input, Stencil, Trues, Falses>, why>(
               first, last, partition)
        .returning([=](auto marked) {
          return ::cuda::std::make_pair(
              offset_from{trues}(marked),
              offset_from{falses}(static_cast<decltype(marked)>(last - first) - marked));
        });
  }

  template <class Input, class Trues, class Falses, class Predicate>
  static auto rewrite(Input first, Input last, Trues trues, Falses falses, Predicate predicate) {
    return copying_partition::rewrite(first, last, first, trues, falses, predicate);
  }
};

template <class System>
struct algorithm<names::partition_copy, System, if_host_threads<System>> : copying_partition<System> {};

template <class System>
struct algorithm<names::stable_partition_copy, System, if_host_threads<System>> : copying_partition<System> {
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
