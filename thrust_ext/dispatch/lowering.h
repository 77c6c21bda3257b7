// Which iterators a map or a fold can use, and as what operand.
#pragma once

#include <thrust_ext/detail/outputs.h>
#include <thrust_ext/dispatch/nested.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Iterator>
inline constexpr reason why_unreadable =
    nesting_of<Iterator> != nesting::none ? detail::unless(is_nested_input<Iterator>, reason::iterator)
    : is_computed<Iterator>               ? reason::none
                                          : why_not_plain<Iterator>;

template <class Iterator>
inline constexpr reason why_unwritable =
    nesting_of<Iterator> != nesting::none ? detail::unless(is_nested_output<Iterator>, reason::iterator)
                                          : why_not_plain<Iterator>;

template <>
inline constexpr reason why_unwritable<no_output> = reason::none;

template <class Output, class Stencil, class Predicate>
inline constexpr reason why_unwritable<selection<Output, Stencil, Predicate>> =
    detail::first_of(why_unwritable<Output>, why_unreadable<Stencil>);

template <class Iterator>
inline constexpr reason why_unknown =
    why_unwritable<Iterator> == reason::none ? reason::none : why_unreadable<Iterator>;

// The range must not be empty.
THRUST_EXT_NO_EXEC_CHECK
template <handed As = handed::raw, class Iterator>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE auto operand_of(const Iterator& first) {
  if constexpr (nesting_of<Iterator> != nesting::none) {
    return nested_operand<Iterator, As>{first};
  } else if constexpr (is_computed<Iterator> || std::is_same_v<Iterator, no_output>) {
    return first;
  } else if constexpr (why_not_plain<Iterator> == reason::iterator) {
    return nested_operand<Iterator, As>{first};  // Only a call that mends stock runs on such an iterator.
  } else {
    return detail::raw_pointer(first);
  }
}

template <class Iterator, handed As = handed::raw>
using operand_t = decltype(detail::operand_of<As>(std::declval<Iterator>()));

template <class System, class Output>
THRUST_EXT_ALWAYS_INLINE auto output_of(const Output& first) {
  return detail::operand_of<(System::is_cuda ? handed::as_is : handed::raw)>(first);
}

template <class System, class Output, class Stencil, class Predicate>
auto output_of(const selection<Output, Stencil, Predicate>& target) {
  using out = decltype(detail::output_of<System>(target.out));
  return selection<out, operand_t<Stencil>, Predicate>{detail::output_of<System>(target.out),
                                                       detail::operand_of(target.stencil), target.predicate};
}

template <class System, class Output>
using output_t = decltype(detail::output_of<System>(std::declval<Output>()));

// A nested operand is not dereferenced, which would compile its functor for the host.
template <class Operand>
constexpr expression find_of_operand() {
  if constexpr (is_nested<Operand>) {
    return of_type<Operand>;
  } else if constexpr (is_constant<Operand>) {
    return of_constant<plain_t<argument_t<Operand>>>;
  } else {
    return of_type<plain_t<argument_t<Operand>>>;
  }
}

template <class Operand>
inline constexpr expression of_operand = detail::find_of_operand<Operand>();

template <class Out, class Stencil, class Predicate>
inline constexpr expression of_type<selection<Out, Stencil, Predicate>> =
    of_type<std::remove_pointer_t<Out>> + of_operand<Stencil> + of_functor<Predicate>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
