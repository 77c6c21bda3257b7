// The predicate with which `find` and `count` look for a value.
#pragma once

#include <thrust_ext/algorithm/fold.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Value>
struct equals {
  Value value;

  THRUST_EXT_NO_EXEC_CHECK
  template <class T>
  THRUST_EXT_HOST_DEVICE bool operator()(T& element) const {
    return static_cast<bool>(::cuda::std::equal_to<>{}(element, value));
  }
};

template <class Value>
inline constexpr expression of_functor<equals<Value>> = of_type<Value> + expression{0, 1};

// The same for the host's vectors, without widening each integer. No element equals a value that its type
// cannot hold.
template <class T>
struct equals_integer {
  T narrowed;
  bool is_held;

  THRUST_EXT_HOST_DEVICE bool operator()(T element) const { return (element == narrowed) & is_held; }
};

template <class T>
inline constexpr expression of_functor<equals_integer<T>>{expression::integers, 1};

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Input, class Value>
THRUST_EXT_HOST_DEVICE auto equality_with(const Value& value) {
  using T = value_t<Input>;
  if constexpr (!runs_on_cuda<Policy> && std::is_integral_v<T> && std::is_integral_v<Value> &&
                sizeof(T) < sizeof(Value)) {
    const auto narrowed = static_cast<T>(value);
    return equals_integer<T>{narrowed, equals<Value>{value}(narrowed)};
  } else {
    return equals<Value>{value};
  }
}

// `Conditions` are those on the predicate that stands for the value.
template <template <class, class, class> class Conditions, class Policy, class Input, class Value>
struct with_equality
    : Conditions<Policy, Input, decltype(detail::equality_with<Policy, Input>(std::declval<Value>()))> {};

template <template <class, class, class> class Conditions, class Policy, class Input, class Value>
using may_compare_with = std::conjunction<
    is_foldable<Policy, Input>,
    need<reason::element, std::bool_constant<is_plain_element<Value> && std::is_copy_constructible_v<Value>>>,
    with_equality<Conditions, Policy, Input, Value>>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
