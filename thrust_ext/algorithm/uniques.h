// unique, unique_by_key and their _copy forms, on TBB and OpenMP.
#pragma once

#include <thrust_ext/algorithm/compactions.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Keys, class Equal>
auto firsts_of_groups(const Keys& keys, const Equal& equal) {
  return cpp::marks_firsts<Equal, operand_t<Keys, handed::value>>{equal,
                                                                  detail::operand_of<handed::value>(keys)};
}

template <class Keys>
using equal_keys = stock_operators::equal_to<value_t<Keys>>;

// In place, a round still finds the key before it: that is overwritten only with itself.
template <class System, class Keys, class Equal, class... Values>
auto unique_in_place(Keys first, Keys last, Equal equal, Values... values) {
  const auto compact = [=](auto& policy, size_t count, auto call) {
    return cpp::compact_in_place<decltype(call)>(count, detail::firsts_of_groups(first, equal),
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
      return cpp::compact<decltype(call)>(count, detail::firsts_of_groups(first, equal),
                                          cpp::column(detail::operand_of(first), detail::operand_of(output)));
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
      return cpp::compact<decltype(call)>(
          count, detail::firsts_of_groups(first, equal),
          cpp::column(detail::operand_of(first), detail::operand_of(keys_output)),
          cpp::column(detail::operand_of(values), detail::operand_of(output)));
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

}  // namespace detail
THRUST_EXT_NAMESPACE_END
