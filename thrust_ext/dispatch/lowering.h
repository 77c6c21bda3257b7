// Which iterators a map or a fold can use, and as what operand.
#pragma once

#include <thrust_ext/detail/outputs.h>
#include <thrust_ext/dispatch/nested.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// One thread's loop over a nested iterator is left to the compiler.
template <class Policy, class Iterator, template <class> class IsNested, class Otherwise>
using nested_or = std::conditional_t<
    nesting_of<Iterator> == nesting::none, Otherwise,
    need<reason::iterator, std::bool_constant<runs_in_parallel<Policy>>, IsNested<Iterator>>>;

template <class Policy, class Iterator>
struct is_readable
    : nested_or<
          Policy, Iterator, is_nested_input,
          std::conditional_t<is_computed<Iterator>::value, need<reason::none>, is_plain_range<Iterator>>> {};

template <class Policy, class Iterator>
struct is_writable : nested_or<Policy, Iterator, is_nested_output, is_plain_range<Iterator>> {};

template <class Policy>
struct is_writable<Policy, no_output> : need<reason::none> {};

template <class Policy, class Output, class Stencil, class Predicate>
struct is_writable<Policy, selection<Output, Stencil, Predicate>>
    : std::conjunction<is_writable<Policy, Output>, is_readable<Policy, Stencil>> {};

// The range must not be empty.
THRUST_EXT_NO_EXEC_CHECK
template <handed As = handed::raw, class Iterator>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE auto operand_of(const Iterator& first) {
  if constexpr (nesting_of<Iterator> != nesting::none) {
    return nested_operand<Iterator, As>{first};
  } else if constexpr (is_computed<Iterator>::value || std::is_same_v<Iterator, no_output>) {
    return first;
  } else {
    return detail::raw_pointer(first);
  }
}

template <class Iterator, handed As = handed::raw>
using operand_t = decltype(detail::operand_of<As>(std::declval<Iterator>()));

template <class Policy, class Output>
THRUST_EXT_ALWAYS_INLINE auto output_of(const Output& first) {
  return detail::operand_of<(runs_on_cuda<Policy> ? handed::as_is : handed::raw)>(first);
}

template <class Policy, class Output, class Stencil, class Predicate>
auto output_of(const selection<Output, Stencil, Predicate>& target) {
  using out = decltype(detail::output_of<Policy>(target.out));
  return selection<out, operand_t<Stencil>, Predicate>{detail::output_of<Policy>(target.out),
                                                       detail::operand_of(target.stencil), target.predicate};
}

template <class Policy, class Output>
using output_t = decltype(detail::output_of<Policy>(std::declval<Output>()));

template <class Operand>
inline constexpr expression of_operand = is_nested<Operand>     ? of_type<Operand>
                                         : is_constant<Operand> ? of_constant<plain_t<argument_t<Operand>>>
                                                                : of_type<plain_t<argument_t<Operand>>>;

template <class Out, class Stencil, class Predicate>
inline constexpr expression of_type<selection<Out, Stencil, Predicate>> =
    of_type<std::remove_pointer_t<Out>> + of_operand<Stencil> + of_functor<Predicate>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
