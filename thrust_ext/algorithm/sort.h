// sort, stable_sort and their _by_key forms. Stock's are all stable, and so are ours.
#pragma once

#include <thrust_ext/algorithm/block_calls.h>
#include <thrust_ext/system/host/sort/sort.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/sort/sort.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Key, class Less>
inline constexpr bool sorts_by_radix = host::has_code<Key> && is_plain_order<Key, Less>;

// On the host, before CCCL 3.1 stock missorts negative ints, and in every release it reorders zeros of both
// signs. So we look at every such sort of numbers, with any iterator.
template <class System, class Key, class Less>
inline constexpr bool mends_sort = !System::is_cuda && std::is_arithmetic_v<Key> && sorts_by_radix<Key, Less>;

THRUST_EXT_NO_EXEC_CHECK
template <class Iterator>
THRUST_EXT_HOST_DEVICE std::ptrdiff_t count_between(const Iterator& first, const Iterator& last) {
  return last - first;
}

template <class Keys, class Values, class Less>
struct sort_call {
  using key = value_t<Keys>;
  using values = values_or_bytes<Values>;
  static constexpr bool has_values = !std::is_same_v<Values, no_values>;
  using value = std::conditional_t<has_values, value_t<values>, no_values>;

  static constexpr size_t element_bytes = sizeof(key) + (has_values ? sizeof(value) : 0);
  static constexpr functor_shape less = functor_traits<bool, Less, operand_t<Keys>>::shape;
  static constexpr bool by_radix = sorts_by_radix<key, Less>;
  static constexpr bool is_descending = of_functor<Less>.kind == operation::greater;
  static constexpr bool stock_is_radix =
      has_number_code<key> && (std::is_same_v<Less, stock_operators::less<key>> ||
                               std::is_same_v<Less, stock_operators::greater<key>>);
  // If so, the thread's floating-point state could show in stock's order.
  static constexpr bool may_compare_floats =
      !by_radix || (of_type<key>.has(expression::floats) && !stock_is_radix);
  static constexpr bool has_program_code = applies_program_code<Less, Keys> || is_opaque<values>;
  static constexpr reason why_unknown =
      detail::first_of(why_not_block_inputs<Keys, values>, why_not_block_outputs<Keys, values>);
};

// The job refers to its arguments, which a sequential call from a kernel may not allow the host to copy.
template <class System, class Keys, class Values, class Less, std::enable_if_t<!System::is_cuda, int> = 0>
auto sort_rows(const Keys& first, const Keys& last, const Values& values, const Less& less) {
  const auto operands = [&first, &values, less](auto use) {
    return use(first, values, detail::table_of(first, values), less);
  };
  return detail::make_job<host::sorts<typename System::executor, sort_call<Keys, Values, Less>>>(
      detail::count_between(first, last), false, operands);
}

#if THRUST_EXT_HAS_CUDA
// The arrays of a contiguous range, or of a zip of such ranges.
template <class Iterator, class Parts = typename anatomy<Iterator>::parts>
struct columns;

template <class Iterator, class... Parts>
struct columns<Iterator, type_list<Parts...>> {
  static constexpr reason why = nesting_of<Iterator> == nesting::zip && sizeof...(Parts) > 1
                                    ? detail::first_of(why_not_plain<Parts>...)
                                    : reason::iterator;

  static auto of(const Iterator& first) { return of(first, std::index_sequence_for<Parts...>{}); }

  template <size_t... Index>
  static auto of(const Iterator& first, std::index_sequence<Index...> /*indices*/) {
    return ::cuda::std::make_tuple(detail::raw_pointer(anatomy<Iterator>::template part<Index>(first))...);
  }
};

template <class Iterator>
struct columns<Iterator, type_list<>> {
  static constexpr reason why = why_not_plain<Iterator>;

  static auto of(const Iterator& first) { return ::cuda::std::make_tuple(detail::raw_pointer(first)); }
};

template <>
struct columns<no_values> {
  static constexpr reason why = reason::none;

  static ::cuda::std::tuple<> of(no_values /*none*/) { return {}; }
};

// Stock merge-sorts plain keys under the standard library's operators, which shows where there are NaNs.
template <class Less, class Key>
inline constexpr bool is_standard_order =
    std::is_same_v<Less, std::less<Key>> || std::is_same_v<Less, std::less<>> ||
    std::is_same_v<Less, std::greater<Key>> || std::is_same_v<Less, std::greater<>>;

template <class System, class Keys, class Values, class Less, std::enable_if_t<System::is_cuda, int> = 0>
auto sort_rows([[maybe_unused]] const Keys& first, [[maybe_unused]] const Keys& last,
               [[maybe_unused]] const Values& values, const Less& /*less*/) {
  using key = value_t<Keys>;
  constexpr bool is_radix_order =
      is_plain_order<key, Less> && !(std::is_arithmetic_v<key> && is_standard_order<Less, key>);
  constexpr reason why = detail::first_of(columns<Keys>::why, columns<Values>::why,
                                          detail::unless(is_radix_order, reason::functor));
  if constexpr (why != reason::none) {
    return left<why>{};
  } else {
    using primitive = cuda::sorts<of_functor<Less>.kind == operation::greater,
                                  decltype(columns<Keys>::of(first)), decltype(columns<Values>::of(values))>;
    return detail::make_job<primitive>(last - first, false, [=](auto use) {
      const cuda::sort_permissions permissions{detail::may_wait(use.policy),
                                               cuda::has_held_scratch<plain_t<decltype(use.policy)>, byte>};
      return ::cuda::std::apply(
          [&](auto*... all) { return use(permissions, all...); },
          ::cuda::std::tuple_cat(columns<Keys>::of(first), columns<Values>::of(values)));
    });
  }
}
#endif

// A job refers to its values, so these must outlive it.
THRUST_EXT_PER_LIBRARY inline constexpr no_values without_values;

template <class System>
struct key_sort : has_long_stock {
  template <class Keys, class Less = less_keys<Keys>>
  static std::bool_constant<mends_sort<System, value_t<Keys>, Less>> mends(const Keys&, const Keys&,
                                                                           const Less& = {});

  template <class Keys, class Less = less_keys<Keys>>
  static auto rewrite(const Keys& first, const Keys& last, const Less& less = {}) {
    return detail::sort_rows<System>(first, last, without_values, less);
  }
};

template <class System>
struct sort_with_values : has_long_stock {
  template <class Keys, class Values, class Less = less_keys<Keys>>
  static std::bool_constant<mends_sort<System, value_t<Keys>, Less>> mends(const Keys&, const Keys&,
                                                                           const Values&, const Less& = {});

  template <class Keys, class Values, class Less = less_keys<Keys>>
  static auto rewrite(const Keys& first, const Keys& last, const Values& values, const Less& less = {}) {
    return detail::sort_rows<System>(first, last, values, less);
  }
};

template <class System>
struct algorithm<names::sort, System> : key_sort<System> {};

template <class System>
struct algorithm<names::stable_sort, System> : key_sort<System> {};

template <class System>
struct algorithm<names::sort_by_key, System> : sort_with_values<System> {};

template <class System>
struct algorithm<names::stable_sort_by_key, System> : sort_with_values<System> {};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
