// The sorts on CUDA: which have keys and values in plain columns, and the job for those.
#pragma once

#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/system/cuda/sort/sort.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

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

template <class Less, class KeyColumns, class ValueColumns>
struct radix_call;

template <class Less, class... Numbers, class... Values>
struct radix_call<Less, ::cuda::std::tuple<Numbers*...>, ::cuda::std::tuple<Values*...>> {
  using key_columns = ::cuda::std::tuple<Numbers*...>;
  using value_columns = ::cuda::std::tuple<Values*...>;

  static constexpr radix_shape shape{total_footprint<Numbers*...>, total_footprint<Values*...>,
                                     (std::is_floating_point_v<Numbers> || ...)};
  static constexpr verdict gain = !(has_number_code<Numbers> && ...) ? leave(reason::element)
                                  : sizeof...(Numbers) == 1 && (is_standard_order<Less, Numbers> && ...)
                                      ? leave(reason::functor)
                                      : detail::choose(cuda::system{}, shape);

  template <class Policy>
  static outcome run(Policy& policy, size_t count, const key_columns& keys, const value_columns& values) {
    return ::cuda::std::apply(
        [&](Numbers*... numbers, Values*... each) {
          [[maybe_unused]] const auto overlaps_keys = [&](const auto* column) {
            return (detail::overlap(column, numbers, count) || ...);
          };
          if ((overlaps_keys(each) || ...)) {
            return declined(reason::overlap);
          }
          const cuda::sort_leeway leeway{detail::may_wait(policy), has_held_scratch<Policy, byte>};
          return cuda::sort_on<radix_call>(policy, leeway, count, keys_in(keys), values_in(values),
                                           numbers...);
        },
        ::cuda::std::tuple_cat(keys, values));
  }

 private:
  static auto keys_in(const key_columns& keys) {
    constexpr bool is_descending = of_functor<Less>.kind == operation::greater;
    if constexpr (sizeof...(Numbers) == 1) {
      return cuda::plain_keys<Numbers..., is_descending>{::cuda::std::get<0>(keys)};
    } else {
      return cuda::packed_keys<is_descending, Numbers...>{keys};
    }
  }

  static auto values_in([[maybe_unused]] const value_columns& values) {
    if constexpr (sizeof...(Values) == 0) {
      return cuda::plain_values<cuda::no_item>{};
    } else if constexpr (sizeof...(Values) == 1 && gain.way == path::gather) {
      return cuda::indexed_values<cuda::wide_values<Values...>>{{::cuda::std::get<0>(values)}};
    } else if constexpr (sizeof...(Values) == 1) {
      return cuda::plain_values<Values...>{::cuda::std::get<0>(values)};
    } else if constexpr (gain.way == path::gather) {
      return cuda::indexed_values<cuda::zipped_values<Values...>>{{values}};
    } else {
      return cuda::zipped_values<Values...>{values};
    }
  }
};

template <class Keys, class Values, class Less>
auto sort_columns([[maybe_unused]] const Keys& first, [[maybe_unused]] const Keys& last,
                  [[maybe_unused]] const Values& values, const Less& /*less*/) {
  constexpr reason why =
      detail::first_of(columns<Keys>::why, columns<Values>::why,
                       detail::unless(is_plain_order<value_t<Keys>, Less>, reason::functor));
  if constexpr (why != reason::none) {
    return left<why>{};
  } else {
    using call = radix_call<Less, decltype(columns<Keys>::of(first)), decltype(columns<Values>::of(values))>;
    if constexpr (call::gain.why != reason::none) {
      return left<call::gain.why>{};
    } else {
      const std::ptrdiff_t count = last - first;
      return detail::make_job<1>(count, call::shape.keys.bytes + call::shape.values.bytes, false,
                                 [=](auto& policy, bool& /*found*/) {
                                   return call::run(policy, static_cast<size_t>(count),
                                                    columns<Keys>::of(first), columns<Values>::of(values));
                                 });
    }
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
