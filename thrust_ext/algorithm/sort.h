// sort, stable_sort and their _by_key forms. Stock's are all stable, and so are ours.
#pragma once

#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/system/host/sort/merge.h>
#include <thrust_ext/system/host/sort/radix_sort.h>
#include <thrust_ext/system/host/sort/sort.h>
#include <thrust_ext/system/host/sort/table.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/algorithm/radix_columns.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Key, class Less>
inline constexpr bool sorts_by_radix = host::has_code<Key> && is_plain_order<Key, Less>;

// On the host, before CCCL 3.1 stock missorts negative ints, and in every release it reorders zeros of both
// signs. So we look at every such sort of numbers, with any iterator.
template <class System, class Key, class Less>
inline constexpr bool mends_sort = !System::is_cuda && std::is_arithmetic_v<Key> && sorts_by_radix<Key, Less>;

template <class Key, class Less>
inline constexpr bool stock_sorts_by_radix =
    has_number_code<Key> &&
    (std::is_same_v<Less, stock_operators::less<Key>> || std::is_same_v<Less, stock_operators::greater<Key>>);

// If so, the thread's floating-point state could show in stock's order.
template <class Key, class Less>
inline constexpr bool may_compare_floats =
    !sorts_by_radix<Key, Less> || (of_type<Key>.has(expression::floats) && !stock_sorts_by_radix<Key, Less>);

template <class Key, class Less>
using coder_for = host::radix_coder<Key, of_functor<Less>.kind == operation::greater>;

template <class Executor, class Keys, class Values, class Less>
reason why_in_stocks_order([[maybe_unused]] size_t count) {
  if constexpr (applies_program_code<Less, Keys> || is_opaque<values_or_bytes<Values>>) {
    const bool stock_shares = count >= Executor::stock_min_shared_sort && Executor::threads() > 1;
    return detail::unless(stock_shares || detail::may_reorder(), reason::order);
  } else {
    return reason::none;
  }
}

template <class Values>
struct row_value {
  using type = value_t<Values>;
  static constexpr size_t bytes = sizeof(type);
};

template <>
struct row_value<no_values> {
  using type = no_values;
  static constexpr size_t bytes = 0;
};

THRUST_EXT_NO_EXEC_CHECK
template <class Iterator>
THRUST_EXT_HOST_DEVICE std::ptrdiff_t count_between(const Iterator& first, const Iterator& last) {
  return last - first;
}

template <class System, class Keys, class Values, class Less>
auto sort_on_host([[maybe_unused]] const Keys& first, [[maybe_unused]] const Keys& last,
                  [[maybe_unused]] const Values& values, [[maybe_unused]] const Less& less) {
  using key = value_t<Keys>;
  using executor = typename System::executor;
  constexpr bool by_radix = sorts_by_radix<key, Less>;
  constexpr reason why_not_known = detail::first_of(why_not_block_inputs<Keys, values_or_bytes<Values>>,
                                                    why_not_block_outputs<Keys, values_or_bytes<Values>>);
  constexpr verdict gain = detail::choose(
      System{},
      sort_shape{functor_traits<bool, Less, operand_t<Keys>>::shape, by_radix, !std::is_arithmetic_v<key>});
  constexpr bool may_be_missorted = stock_sorts_by_radix<key, Less> && host::stock_may_missort<key>;
  constexpr reason why = may_be_missorted ? reason::none : detail::first_of(why_not_known, gain.why);
  if constexpr (why != reason::none) {
    return left<why>{};
  } else {
    const std::ptrdiff_t count = detail::count_between(first, last);
    constexpr size_t row_bytes = sizeof(key) + row_value<Values>::bytes;
    const auto run = [&first, &values, less, count](auto& policy, bool& /*found*/) {
      using Policy = std::remove_reference_t<decltype(policy)>;
      if (may_compare_floats<key, Less> && !host::has_default_float_state()) {
        return declined(reason::rounding);
      }
      const auto length = static_cast<size_t>(count);
      const reason why_stocks = why_not_known != reason::none
                                    ? why_not_known
                                    : detail::why_in_stocks_order<executor, Keys, Values, Less>(length);
      if (why_stocks != reason::none) {
        if constexpr (!may_be_missorted) {
          return declined(why_stocks);
        } else if (!host::has_missorted_key<key>(detail::operand_of(first), length)) {
          return declined(why_stocks);
        }
      }
      host::sort_buffer<key, typename row_value<Values>::type, Policy> buffer(policy, first, values, length);
      const host::sides<decltype(detail::table_of(first, values)), decltype(buffer.rows())> rows{
          detail::table_of(first, values), buffer.rows()};
      if constexpr (by_radix) {
        // A sort that is ours only because stock's would be wrong stays on this thread.
        const size_t least_shared =
            why_stocks != reason::none ? SIZE_MAX : host::min_shared_radix_elements_on<executor>;
        host::radix_sort<executor, coder_for<key, Less>, row_bytes>(rows, length, least_shared);
      } else {
        host::merge_sort<executor>(rows, length, host::min_shared_merge_elements, less);
      }
      return done(by_radix ? "radix" : "merges");
    };
    return detail::make_job<gain.least_count>(count, row_bytes, false, run);
  }
}

template <class System, class... Arguments>
auto sort_rows(const Arguments&... arguments) {
  if constexpr (!System::is_cuda) {
    return detail::sort_on_host<System>(arguments...);
  } else {
#if THRUST_EXT_HAS_CUDA
    return detail::sort_columns(arguments...);
#endif
  }
}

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
