// Whether a call runs code of the program's: a functor, an iterator, an operator or a constructor that we do
// not know. Nothing can be assumed of such code, so it must run as it does on stock.
#pragma once

#include <thrust_ext/dispatch/nested.h>
#include <thrust_ext/system/cpp/temporaries.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T>
inline constexpr bool is_known_value = !of_type<T>.has(expression::unknown);

template <class Iterator, class... Parts>
constexpr bool find_is_opaque(type_list<Parts...> parts);

// Whether moving the iterator, or copying an element, runs such code.
template <class Iterator>
inline constexpr bool is_opaque = detail::find_is_opaque<Iterator>(typename anatomy<Iterator>::parts{});

// Whether applying `Op` to the elements of these ranges does. A library operator on a struct is the struct's.
template <class Op, class... Ranges>
inline constexpr bool applies_program_code = of_functor<Op>.has(expression::unknown) ||
                                             ((is_opaque<Ranges> || !is_known_value<value_t<Ranges>>) || ...);

template <class Iterator, class... Parts>
constexpr bool find_is_opaque(type_list<Parts...> /*parts*/) {
  using built = anatomy<Iterator>;
  if constexpr (built::kind == nesting::transform) {
    return applies_program_code<typename built::functor, Parts...> || !is_known_value<value_t<Iterator>>;
  } else if constexpr (built::kind == nesting::permutation) {
    return is_opaque<typename built::elements> || applies_program_code<typename built::functor, Parts...>;
  } else if constexpr (built::kind != nesting::none) {
    return of_functor<typename built::functor>.has(expression::unknown) || (is_opaque<Parts> || ...);
  } else if constexpr (is_array<Iterator>) {
    return !cpp::is_storable<value_t<Iterator>>;
  } else {
    return !is_computed<Iterator>;
  }
}

// Whether assigning a T to the output does, as a struct's conversion would.
template <class T, class Output>
inline constexpr bool writes_with_program_code =
    is_opaque<Output> || !(nesting_of<Output> == nesting::discard || std::is_same_v<T, value_t<Output>> ||
                           (is_known_value<T> && is_known_value<value_t<Output>>));

template <class Input, class Output>
inline constexpr bool copies_with_program_code =
    is_opaque<Input> || writes_with_program_code<value_t<Input>, Output>;

// Whether summing the input into a T, and writing that, does.
template <class T, class Op, class Input, class Output>
inline constexpr bool sums_with_program_code =
    applies_program_code<Op, Input> || !is_known_value<T> || writes_with_program_code<T, Output>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
