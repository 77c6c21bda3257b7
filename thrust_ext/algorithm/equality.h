// The predicate with which `find` and `count` look for a value.
#pragma once

#include <thrust_ext/dispatch/functors.h>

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

template <class System, class Input, class Value>
auto equality_with(const Value& value) {
  using T = value_t<Input>;
  if constexpr (!System::is_cuda && std::is_integral_v<T> && std::is_integral_v<Value> &&
                sizeof(T) < sizeof(Value)) {
    const auto narrowed = static_cast<T>(value);
    return equals_integer<T>{narrowed, equals<Value>{value}(narrowed)};
  } else {
    return equals<Value>{value};
  }
}

template <class Value>
using if_plain_value = std::enable_if_t<is_plain_element<Value> && std::is_copy_constructible_v<Value>, int>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
