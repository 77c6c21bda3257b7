// replace, replace_if, replace_copy and replace_copy_if, of numbers.
#pragma once

#include <thrust_ext/algorithm/rewrite.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(replace, A, A, const B&, const B&);
THRUST_EXT_DECLARE_DECOYS(replace_if, A, A, C, const B&);
THRUST_EXT_DECLARE_DECOYS(replace_if, A, A, D, C, const B&);
THRUST_EXT_DECLARE_DECOYS(replace_copy, A, A, E, const B&, const B&);
THRUST_EXT_DECLARE_DECOYS(replace_copy_if, A, A, E, C, const B&);
THRUST_EXT_DECLARE_DECOYS(replace_copy_if, A, A, D, E, C, const B&);
THRUST_EXT_DEFINE_PROBE(replace);
THRUST_EXT_DEFINE_PROBE(replace_if);
THRUST_EXT_DEFINE_PROBE(replace_copy);
THRUST_EXT_DEFINE_PROBE(replace_copy_if);
}  // namespace probe

// The result passes through the common type of the two, as on stock.
template <class Predicate, class Value>
struct replacement {
  Predicate predicate;
  Value value;

  THRUST_EXT_NO_EXEC_CHECK
  template <class T, class Stencil>
  THRUST_EXT_HOST_DEVICE auto operator()(const T& element, const Stencil& stencil) {
    return static_cast<bool>(detail::call(predicate, stencil)) ? value : element;
  }
  template <class T>
  THRUST_EXT_HOST_DEVICE auto operator()(const T& element) {
    return (*this)(element, element);
  }
};
template <class Predicate, class Value>
inline constexpr expression of_functor<replacement<Predicate, Value>> =
    of_functor<Predicate> + of_type<Value>;

template <class Predicate, class T>
struct replacement_in_place : keeps_most_bytes, unfetched_on_stock {
  Predicate predicate;
  T value;

  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE T operator()(T& element) {
    return static_cast<bool>(detail::call(predicate, element)) ? value : element;
  }
};

template <class Value>
auto equal_to(const Value& value) {
  return placeholders::actor<placeholders::argument<0>>{} == value;
}

// The new value is the last argument of each form.
template <class Policy, class Input, class... Others>
struct may_replace
    : only_on_cuda<
          Policy, holds_numbers<Input>,
          need<reason::element,
               std::bool_constant<is_number<typename decltype((std::common_type<Others>{}, ...))::type>>>> {};

template <class Policy, class... Arguments>
struct may_rewrite<names::replace, Policy, Arguments...> : may_replace<Policy, Arguments...> {};
template <class Policy, class... Arguments>
struct may_rewrite<names::replace_if, Policy, Arguments...> : may_replace<Policy, Arguments...> {};
template <class Policy, class... Arguments>
struct may_rewrite<names::replace_copy, Policy, Arguments...> : may_replace<Policy, Arguments...> {};
template <class Policy, class... Arguments>
struct may_rewrite<names::replace_copy_if, Policy, Arguments...> : may_replace<Policy, Arguments...> {};

template <class AsMap, class Iterator, class Stencil, class Predicate, class Value>
auto rewrite(names::replace_if* /*name*/, AsMap as_map, Iterator first, Iterator last, Stencil stencil,
             Predicate predicate, Value value) {
  return as_map(first, between{first, last}, detail::where(first, stencil, predicate),
                constant<Value>{value});
}

// A store for each narrow element that matches would be too many, so a word with a match is stored whole.
template <class AsMap, class Iterator, class Predicate, class Value>
auto rewrite(names::replace_if* name, AsMap as_map, Iterator first, Iterator last, Predicate predicate,
             Value value) {
  using T = value_t<Iterator>;
  if constexpr (is_plain_range<Iterator>::value && std::is_integral_v<T> && sizeof(T) <= 2 &&
                std::is_integral_v<Value>) {
    return as_map(first, between{first, last}, first,
                  replacement_in_place<Predicate, T>{{}, {}, predicate, static_cast<T>(value)}, first);
  } else {
    return detail::rewrite(name, as_map, first, last, first, predicate, value);
  }
}

template <class AsMap, class Iterator, class Value>
auto rewrite(names::replace* /*name*/, AsMap as_map, Iterator first, Iterator last, Value old_value,
             Value value) {
  return detail::rewrite(static_cast<names::replace_if*>(nullptr), as_map, first, last,
                         detail::equal_to(old_value), value);
}

template <class AsMap, class Input, class Stencil, class Output, class Predicate, class Value,
          class = std::enable_if_t<is_number<value_t<Output>> && is_plain_range<Output>::value>>
auto rewrite(names::replace_copy_if* /*name*/, AsMap as_map, Input first, Input last, Stencil stencil,
             Output output, Predicate predicate, Value value) {
  return as_map(output, between{first, last}, output, replacement<Predicate, Value>{predicate, value}, first,
                stencil);
}

template <class AsMap, class Input, class Output, class Predicate, class Value,
          class = std::enable_if_t<is_number<value_t<Output>> && is_plain_range<Output>::value>>
auto rewrite(names::replace_copy_if* /*name*/, AsMap as_map, Input first, Input last, Output output,
             Predicate predicate, Value value) {
  return as_map(output, between{first, last}, output, replacement<Predicate, Value>{predicate, value}, first);
}

template <class AsMap, class Input, class Output, class Value>
auto rewrite(names::replace_copy* /*name*/, AsMap as_map, Input first, Input last, Output output,
             Value old_value, Value value)
    -> decltype(detail::rewrite(static_cast<names::replace_copy_if*>(nullptr), as_map, first, last, output,
                                detail::equal_to(old_value), value)) {
  return detail::rewrite(static_cast<names::replace_copy_if*>(nullptr), as_map, first, last, output,
                         detail::equal_to(old_value), value);
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(replace);
THRUST_EXT_IMPLEMENT_BY_REWRITE(replace_if);
THRUST_EXT_IMPLEMENT_BY_REWRITE(replace_copy);
THRUST_EXT_IMPLEMENT_BY_REWRITE(replace_copy_if);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
