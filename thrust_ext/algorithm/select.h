// The compactions, on TBB and OpenMP: copy_if, remove, unique and their variants.
#pragma once

#include <thrust_ext/algorithm/block_calls.h>
#include <thrust_ext/algorithm/search.h>
#include <thrust_ext/system/host/compact/compact.h>
#include <thrust_ext/system/host/compact/in_order.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// A compaction marks elements, and then moves each of its columns by the marks.

// Marks the elements for which the predicate's answer is `Wanted`. On OpenMP, stock shows them as const.
template <bool Wanted, read_as As, class Stencil, class Predicate>
struct answers {
  Stencil tested;
  Predicate op;

  // The marker may refer to this object's predicate.
  template <class Call>
  auto marker() {
    using executor = typename Call::executor;
    constexpr passed_as what =
        executor::stock_compacts_by_scans ? passed_as::const_element : passed_as::element;
    const auto shared = host::for_threads<executor, Call::functor.is_known>(op);
    return host::marks_answers<Wanted, what, plain_t<decltype(shared)>, operand_t<Stencil, As>>{
        shared, detail::operand_of<As>(tested)};
  }
};

// Marks the first of each group. In place, a lap still finds the key before it: that is overwritten only with
// itself.
template <class Keys, class Equal>
struct firsts {
  Keys tested;
  Equal op;

  template <class Call>
  auto marker() const {
    return host::marks_firsts<Equal, operand_t<Keys, read_as::value>>{
        op, detail::operand_of<read_as::value>(tested)};
  }
};

// A column whose marked elements are copied to another range.
template <class Input, class Output>
struct copied {
  using input = Input;
  using output = Output;
  static constexpr bool has_program_code = copies_with_program_code<Input, Output>;
  static constexpr reason why = detail::first_of(why_not_block_inputs<Input>, why_not_block_outputs<Output>);

  Input in;
  Output out;

  auto column() const {
    return host::copied_column<operand_t<Input>, operand_t<Output>>{detail::operand_of(in),
                                                                    detail::operand_of(out)};
  }
};

// A column that is compacted in place. It goes through a buffer.
template <class Range>
struct moved {
  using input = Range;
  using output = Range;
  static constexpr bool has_program_code = is_opaque<Range>;
  static constexpr reason why = detail::first_of(
      copied<Range, Range>::why, detail::unless(host::is_storable<value_t<Range>>, reason::element));

  Range range;

  auto column() const {
    return host::own_column<value_t<Range>, operand_t<Range>>{detail::operand_of(range)};
  }
};

// Whether a compaction that must keep stock's order can still do without its branches.
template <class System, class Predicate, class Stencil, class Column>
constexpr bool may_compact_in_order() {
  using Input = typename Column::input;
  using Output = typename Column::output;
  if constexpr (System::stock_selects_in_parallel || !of_functor<Predicate>.has(expression::unknown) ||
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

// The job finds the number of marks.
template <class System, template <class> class Primitive, bool MayKeepOrder = false, class Marks,
          class... Columns>
auto compact(std::ptrdiff_t count, Marks marks, Columns... columns) {
  using Tested = decltype(marks.tested);
  using Op = decltype(marks.op);
  using call = block_call<System, (applies_program_code<Op, Tested> || ... || Columns::has_program_code),
                          bool, Op, Tested, typename Columns::input..., typename Columns::output...>;
  using primitive = std::conditional_t<MayKeepOrder, host::or_in_order<Primitive<call>>, Primitive<call>>;
  // Stock's parallel form on TBB reads much of the range only once, which pays if elements are this large.
  constexpr bool stock_is_as_fast =
      std::is_same_v<Primitive<call>, host::copying_compactions<call>> && System::stock_selects_in_parallel &&
      !System::executor::stock_compacts_by_scans && widest_stored_bytes<operand_t<Tested>> > host::line_bytes;
  constexpr reason why = detail::first_of(why_not_block_inputs<Tested>, Columns::why...,
                                          detail::unless(!stock_is_as_fast, reason::as_fast));
  const auto operands = [=](auto use) mutable {
    return use(marks.template marker<typename decltype(use)::primitive>(), columns.column()...);
  };
  return detail::make_job<primitive, why>(count, size_t{0}, operands);
}

template <class System, bool Wanted>
struct copying_compaction {
  template <class Input, class Stencil, class Output, class Predicate>
  static auto rewrite(Input first, Input last, Stencil stencil, Output output, Predicate predicate) {
    constexpr bool in_order =
        detail::may_compact_in_order<System, Predicate, Stencil, copied<Input, Output>>();
    return detail::compact<System, host::copying_compactions, in_order>(
               last - first, answers<Wanted, read_as::reference, Stencil, Predicate>{stencil, predicate},
               copied<Input, Output>{first, output})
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

// Without a stencil, stock's predicate sees a copy of the range, and so values where a zip has references.
template <class System, read_as As, class Range, class Stencil, class Predicate>
auto remove_where(Range first, Range last, Stencil stencil, Predicate predicate) {
  constexpr bool in_order = detail::may_compact_in_order<System, Predicate, Stencil, moved<Range>>();
  return detail::compact<System, host::compactions_in_place, in_order>(
             last - first, answers<false, As, Stencil, Predicate>{stencil, predicate}, moved<Range>{first})
      .returning(offset_from{first});
}

template <class System>
struct algorithm<names::remove_if, System, if_host_threads<System>> {
  template <class Range, class Predicate>
  static auto rewrite(Range first, Range last, Predicate predicate) {
    return detail::remove_where<System, read_as::value>(first, last, first, predicate);
  }

  template <class Range, class Stencil, class Predicate>
  static auto rewrite(Range first, Range last, Stencil stencil, Predicate predicate) {
    return detail::remove_where<System, read_as::reference>(first, last, stencil, predicate);
  }
};

template <class System>
struct algorithm<names::remove, System, if_host_threads<System>> {
  template <class Range, class Value, if_plain_value<Value> = 0>
  static auto rewrite(Range first, Range last, const Value& value) {
    return detail::remove_where<System, read_as::value>(first, last, first,
                                                        detail::equality_with<System, Range>(value));
  }
};

template <class Keys>
using equal_keys = stock_operators::equal_to<value_t<Keys>>;

template <class System>
struct algorithm<names::unique, System, if_host_threads<System>> {
  template <class Keys, class Equal = equal_keys<Keys>>
  static auto rewrite(Keys first, Keys last, Equal equal = {}) {
    return detail::compact<System, host::compactions_in_place>(
               last - first, firsts<Keys, Equal>{first, equal}, moved<Keys>{first})
        .returning(offset_from{first});
  }
};

template <class System>
struct algorithm<names::unique_by_key, System, if_host_threads<System>> {
  template <class Keys, class Values, class Equal = equal_keys<Keys>>
  static auto rewrite(Keys first, Keys last, Values values, Equal equal = {}) {
    return detail::compact<System, host::compactions_in_place>(
               last - first, firsts<Keys, Equal>{first, equal}, moved<Keys>{first}, moved<Values>{values})
        .returning(detail::offsets_from(first, values));
  }
};

template <class System>
struct algorithm<names::unique_copy, System, if_host_threads<System>> {
  template <class Keys, class Output, class Equal = equal_keys<Keys>>
  static auto rewrite(Keys first, Keys last, Output output, Equal equal = {}) {
    return detail::compact<System, host::copying_compactions>(last - first, firsts<Keys, Equal>{first, equal},
                                                              copied<Keys, Output>{first, output})
        .returning(offset_from{output});
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
