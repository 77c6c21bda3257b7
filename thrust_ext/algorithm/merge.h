// merge and merge_by_key, on OpenMP. On TBB stock's are parallel too, and win where the ranges alternate.
#pragma once

#include <thrust_ext/algorithm/block_calls.h>
#include <thrust_ext/system/host/sort/merge.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System>
using if_stock_merges_alone =
    std::enable_if_t<!System::executor::stock_merges_in_parallel, if_host_threads<System>>;

// The job finds the length of the output.
template <class System, class A, class B, class AValues, class BValues, class Keys, class Values, class Less>
auto merge_rows(A a, A a_last, B b, B b_last, AValues a_values, BValues b_values, Keys keys, Values values,
                Less less) {
  using a_column = values_or_bytes<AValues>;
  using b_column = values_or_bytes<BValues>;
  using column = values_or_bytes<Values>;
  constexpr bool has_program_code = applies_program_code<Less, A, B> || copies_with_program_code<A, Keys> ||
                                    copies_with_program_code<B, Keys> ||
                                    copies_with_program_code<a_column, column> ||
                                    copies_with_program_code<b_column, column>;
  using call = block_call<System, has_program_code, bool, Less, A, B, Keys>;
  constexpr reason why =
      detail::first_of(why_not_block_inputs<A, B, a_column, b_column>, why_not_block_outputs<Keys, column>);
  const size_t a_count = detail::count_from(a_last - a);
  const size_t b_count = detail::count_from(b_last - b);
  const auto operands = [=](auto use) {
    return use(detail::table_of(a, a_values), a_count, detail::table_of(b, b_values),
               detail::table_of(keys, values), less);
  };
  // If a range is empty, stock only copies the other.
  const size_t count = a_count == 0 || b_count == 0 ? 0 : a_count + b_count;
  return detail::make_job<host::merges<call>, why>(static_cast<std::ptrdiff_t>(count), count, operands);
}

template <class System>
struct algorithm<names::merge, System, if_stock_merges_alone<System>> {
  template <class A, class B, class Output, class Less = less_keys<A>>
  static auto rewrite(A a, A a_last, B b, B b_last, Output output, Less less = {}) {
    return detail::merge_rows<System>(a, a_last, b, b_last, no_values{}, no_values{}, output, no_values{},
                                      less)
        .returning(offset_from{output});
  }
};

template <class System>
struct algorithm<names::merge_by_key, System, if_stock_merges_alone<System>> {
  template <class A, class B, class AValues, class BValues, class Keys, class Values,
            class Less = less_keys<A>>
  static auto rewrite(A a, A a_last, B b, B b_last, AValues a_values, BValues b_values, Keys keys,
                      Values values, Less less = {}) {
    return detail::merge_rows<System>(a, a_last, b, b_last, a_values, b_values, keys, values, less)
        .returning(detail::offsets_from(keys, values));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
