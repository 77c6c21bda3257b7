// replace, replace_if, replace_copy and replace_copy_if, of numbers.
#pragma once

#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// The result passes through the common type of the two, as on stock.
template <class Predicate, class Value>
struct replacement {
  mutable Predicate predicate;
  Value value;

  THRUST_EXT_NO_EXEC_CHECK
  template <class T, class Stencil>
  THRUST_EXT_HOST_DEVICE auto operator()(const T& element, const Stencil& stencil) const {
    return static_cast<bool>(detail::call(predicate, stencil)) ? value : element;
  }
  template <class T>
  THRUST_EXT_HOST_DEVICE auto operator()(const T& element) const {
    return (*this)(element, element);
  }
};
template <class Predicate, class Value>
inline constexpr expression of_functor<replacement<Predicate, Value>> =
    of_functor<Predicate> + of_type<Value>;

template <class Value>
auto equal_to(const Value& value) {
  return placeholders::actor<placeholders::argument<0>>{} == value;
}

template <class Value, class... Iterators>
using if_numbers =
    std::enable_if_t<is_number<Value> && ((is_number<value_t<Iterators>> &&
                                           nesting_of<Iterators> != nesting::transform_output) &&
                                          ...),
                     int>;

template <class System>
struct algorithm<names::replace_if, System> {
  template <class Iterator, class Stencil, class Predicate, class Value, if_numbers<Value, Iterator> = 0>
  static auto rewrite(Iterator first, Iterator last, Stencil stencil, Predicate predicate, Value value) {
    return detail::map<System>(last - first, detail::where(first, stencil, predicate),
                               constant<Value>{value});
  }

  template <class Iterator, class Predicate, class Value, if_numbers<Value, Iterator> = 0>
  static auto rewrite(Iterator first, Iterator last, Predicate predicate, Value value) {
    return algorithm::rewrite(first, last, first, predicate, value);
  }
};

template <class System>
struct algorithm<names::replace, System> {
  template <class Iterator, class Value, if_numbers<Value, Iterator> = 0>
  static auto rewrite(Iterator first, Iterator last, Value old_value, Value value) {
    return algorithm<names::replace_if, System>::rewrite(first, last, detail::equal_to(old_value), value);
  }
};

template <class System>
struct algorithm<names::replace_copy_if, System> {
  template <class Input, class Stencil, class Output, class Predicate, class Value,
            if_numbers<Value, Input, Output> = 0>
  static auto rewrite(Input first, Input last, Stencil stencil, Output output, Predicate predicate,
                      Value value) {
    return detail::map<System>(last - first, output, replacement<Predicate, Value>{predicate, value}, first,
                               stencil);
  }

  template <class Input, class Output, class Predicate, class Value, if_numbers<Value, Input, Output> = 0>
  static auto rewrite(Input first, Input last, Output output, Predicate predicate, Value value) {
    return detail::map<System>(last - first, output, replacement<Predicate, Value>{predicate, value}, first);
  }
};

template <class System>
struct algorithm<names::replace_copy, System> {
  template <class Input, class Output, class Value, if_numbers<Value, Input, Output> = 0>
  static auto rewrite(Input first, Input last, Output output, Value old_value, Value value) {
    return algorithm<names::replace_copy_if, System>::rewrite(first, last, output,
                                                              detail::equal_to(old_value), value);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
