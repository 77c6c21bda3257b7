// merge, the set operations and their _by_key forms, on TBB and OpenMP.
#pragma once

#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/system/host/sort/sets.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// One of the two sorted inputs.
template <class Keys, class Values>
struct sorted_input {
  using keys_type = Keys;
  using values_type = values_or_bytes<Values>;

  template <class KeysOutput, class Output>
  static constexpr bool copies_with_program_code =
      detail::copies_with_program_code<Keys, KeysOutput> ||
      (!std::is_same_v<Values, no_values> &&
       detail::copies_with_program_code<values_type, values_or_bytes<Output>>);

  Keys first;
  Keys last;
  Values values;

  size_t count() const { return detail::count_from(last - first); }

  auto table() const { return detail::table_of(first, values); }
};

template <class Keys, class Values>
sorted_input(Keys, Keys, Values) -> sorted_input<Keys, Values>;

// The job finds the length of the output.
template <class System, host::set_rule Rule, class A, class B, class Keys, class Values, class Less>
auto combine_sorted([[maybe_unused]] const A& a, [[maybe_unused]] const B& b, [[maybe_unused]] Keys keys,
                    [[maybe_unused]] Values values, [[maybe_unused]] Less less) {
  using executor = typename System::executor;
  using a_keys = typename A::keys_type;
  using b_keys = typename B::keys_type;
  constexpr bool is_merge = Rule == host::set_rule::merge;
  // Stock has one parallel form of these: its merge on TBB.
  constexpr bool stock_is_parallel = is_merge && executor::stock_shares_merges;
  constexpr bool has_program_code = applies_program_code<Less, a_keys, b_keys> ||
                                    A::template copies_with_program_code<Keys, Values> ||
                                    B::template copies_with_program_code<Keys, Values>;
  using call =
      block_call<System, stock_is_parallel, detail::ordered_below(has_program_code, stock_is_parallel),
                 !is_merge, bool, Less, a_keys, b_keys, Keys>;
  // That one is as fast as ours on keys that have constructors.
  constexpr bool may_gain = !stock_is_parallel || host::is_storable<value_t<a_keys>>;
  constexpr reason why =
      detail::first_of(why_not_block_inputs<a_keys, b_keys, typename A::values_type, typename B::values_type>,
                       why_not_block_outputs<Keys, values_or_bytes<Values>>,
                       detail::unless(may_gain, reason::as_fast), call::gain.why);
  if constexpr (why != reason::none) {
    return left<why>{};
  } else {
    const auto run = [=](auto& /*policy*/, size_t count, size_t& written) {
      if (a.count() == 0 || b.count() == 0) {
        return declined(reason::size);
      }
      const auto out = detail::table_of(keys, values);
      if constexpr (is_merge) {
        if (host::tables_overlap(out, count, a.table(), a.count()) ||
            host::tables_overlap(out, count, b.table(), b.count())) {
          return declined(reason::overlap);
        }
        host::merge<executor>(a.table(), a.count(), b.table(), b.count(), out, less);
        written = count;
        return done("blocks");
      } else {
        return host::set_operation<executor, Rule>(a.table(), a.count(), b.table(), b.count(), out, less,
                                                   written);
      }
    };
    return detail::block_job<call, detail::larger(call::gain.least_count, host::min_shared_merge_elements)>(
        static_cast<std::ptrdiff_t>(a.count() + b.count()), size_t{0}, run);
  }
}

template <class System, host::set_rule Rule>
struct sorted_keys {
  template <class A, class B, class Output, class Less = less_keys<A>>
  static auto rewrite(A a, A a_last, B b, B b_last, Output output, Less less = {}) {
    return detail::combine_sorted<System, Rule>(sorted_input{a, a_last, no_values{}},
                                                sorted_input{b, b_last, no_values{}}, output, no_values{},
                                                less)
        .returning(offset_from{output});
  }
};

template <class System, host::set_rule Rule>
struct sorted_rows {
  template <class A, class B, class AValues, class BValues, class Keys, class Values,
            class Less = less_keys<A>>
  static auto rewrite(A a, A a_last, B b, B b_last, AValues a_values, BValues b_values, Keys keys,
                      Values values, Less less = {}) {
    return detail::combine_sorted<System, Rule>(sorted_input{a, a_last, a_values},
                                                sorted_input{b, b_last, b_values}, keys, values, less)
        .returning(detail::offsets_from(keys, values));
  }
};

#define THRUST_EXT_SORTED_ALGORITHM(name, forms, rule) \
  template <class System>                              \
  struct algorithm<names::name, System, if_host_threads<System>> : forms<System, host::set_rule::rule> {};
// clang-format off
THRUST_EXT_SORTED_ALGORITHM(merge, sorted_keys, merge)
THRUST_EXT_SORTED_ALGORITHM(merge_by_key, sorted_rows, merge)
THRUST_EXT_SORTED_ALGORITHM(set_union, sorted_keys, in_either)
THRUST_EXT_SORTED_ALGORITHM(set_union_by_key, sorted_rows, in_either)
THRUST_EXT_SORTED_ALGORITHM(set_difference, sorted_keys, in_first_only)
THRUST_EXT_SORTED_ALGORITHM(set_difference_by_key, sorted_rows, in_first_only)
THRUST_EXT_SORTED_ALGORITHM(set_symmetric_difference, sorted_keys, in_one_only)
THRUST_EXT_SORTED_ALGORITHM(set_symmetric_difference_by_key, sorted_rows, in_one_only)
THRUST_EXT_SORTED_ALGORITHM(set_intersection, sorted_keys, in_both)
// clang-format on
#undef THRUST_EXT_SORTED_ALGORITHM

// Only the first input has values.
template <class System>
struct algorithm<names::set_intersection_by_key, System, if_host_threads<System>> {
  template <class A, class B, class AValues, class Keys, class Values, class Less = less_keys<A>>
  static auto rewrite(A a, A a_last, B b, B b_last, AValues a_values, Keys keys, Values values,
                      Less less = {}) {
    return sorted_rows<System, host::set_rule::in_both>::rewrite(a, a_last, b, b_last, a_values, no_values{},
                                                                 keys, values, less);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
