// All that a system may ask about the functor of a map.
#pragma once

#include <thrust_ext/dispatch/expressions.h>
#include <thrust_ext/dispatch/lowering.h>

#include <cuda/__functional/address_stability.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Result, class Class, class... Parameters>
type_list<Parameters...> parameters_of(Result (Class::*)(Parameters...));
template <class Result, class Class, class... Parameters>
type_list<Parameters...> parameters_of(Result (Class::*)(Parameters...) const);

template <class Op>
using parameters_t = decltype(detail::parameters_of(&Op::operator()));

template <class Parameter, class Argument>
inline constexpr bool is_copy_of =
    (is_number<Parameter> && is_number<plain_t<Argument>>) ||
    (std::is_same_v<Parameter, plain_t<Argument>> && std::is_trivially_constructible_v<Parameter, Argument>);

// A computed argument is a temporary, whose address tells nothing.
template <class Parameters, class Arguments, class = void>
inline constexpr bool are_copies_of = false;
template <class... Parameters, class... Arguments>
inline constexpr bool are_copies_of<type_list<Parameters...>, type_list<Arguments...>,
                                    std::enable_if_t<sizeof...(Parameters) == sizeof...(Arguments)>> =
    ((!std::is_reference_v<Arguments> || is_copy_of<Parameters, Arguments>) && ...);

// A generic or overloaded call operator has no address, so it does not match.
template <class Op, class Arguments, class = void>
inline constexpr bool takes_values = false;
template <class Op, class Arguments>
inline constexpr bool takes_values<Op, Arguments, std::void_t<parameters_t<Op>>> =
    are_copies_of<parameters_t<Op>, Arguments>;

template <class Op>
struct without_return_type {
  using type = Op;
};
template <class Result, class Op>
struct without_return_type<::cuda::__detail::__return_type_wrapper<Result, Op>> : without_return_type<Op> {};

// The functor is ours, and stands for one that stock proclaims to take copies.
template <class Op>
inline constexpr bool stock_proclaims_copyable = false;

// Whether a stencil's predicate may run ahead of the functor. If both are unknown, one could leave the other
// something, as in a thread_local.
template <class Out, bool IsFunctorKnown>
inline constexpr bool may_run_ahead = true;
template <class Out, class Stencil, class Predicate>
inline constexpr bool may_run_ahead<selection<Out, Stencil, Predicate>, false> =
    !(of_operand<Stencil> + of_functor<Predicate>).has(expression::unknown);
template <class Out, class Stencil, class Predicate>
inline constexpr bool may_run_ahead<selection<Out, Stencil, Predicate>, true> =
    may_run_ahead<selection<Out, Stencil, Predicate>, false> ||
    !of_type<std::remove_pointer_t<Out>>.has(expression::unknown);

// `T` is the element that is written, or an output that is no pointer. The functions look at the call
// operator, so only the host's systems may call them.
template <class T, class Op, class... In>
struct functor_traits {
  static constexpr expression computed = (of_functor<Op> + ... + of_operand<In>);

  // A known functor has no effect and reads no memory, so nothing can tell when or where it ran.
  static constexpr bool is_known =
      !(computed + of_type<T>).has(expression::unknown | expression::indirection);
  static constexpr bool uses_floats = (computed + of_type<T>).has(expression::floats);
  static constexpr unsigned operations = computed.operations;
  static constexpr bool may_test_ahead = may_run_ahead<T, !computed.has(expression::unknown)>;

  // Integer division has no vector instruction.
  static constexpr bool is_cheap =
      is_known && !(computed.has(expression::division) && computed.has(expression::integers));

  // Inlined beside its literals, the functor may become other instructions: a shift, or narrower arithmetic.
  static constexpr bool gains_from_literals =
      (computed.has(expression::integer_constant) && computed.has(expression::scaling)) ||
      (computed.has(expression::float_constant | expression::double_constant) &&
       computed.has(expression::division)) ||
      (computed.has(expression::double_constant) && !std::is_same_v<T, double>);

  static constexpr bool has_stored_input = total_stored_bytes<In...> != 0;
  // The call is a `generate` or a `tabulate`.
  static constexpr bool is_generator = (std::is_same_v<In, index_operand> && ...);

  static constexpr bool proclaims_copyable =
      ::cuda::proclaims_copyable_arguments<Op>::value || stock_proclaims_copyable<Op>;
  static constexpr bool is_fetched_on_stock = !std::is_base_of_v<unfetched_on_stock, Op>;

  // The result may be assigned elsewhere, and its bytes moved to the element.
  static constexpr bool has_movable_result() {
    if constexpr (is_callable<void, Op, argument_t<In>...>) {
      return assigns_as_bytes<T, call_result_t<Op, argument_t<In>...>>;
    } else {
      return false;
    }
  }

  static constexpr bool is_const_callable() { return is_callable<void, const Op, argument_t<In>...>; }

  // A kernel may ask this too.
  THRUST_EXT_HOST_DEVICE static constexpr bool ignores_addresses() {
    return is_known || !has_stored_input || proclaims_copyable ||
           takes_values<typename without_return_type<Op>::type, type_list<argument_t<In>...>>;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
