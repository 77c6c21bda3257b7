// What the types of a call tell about its functor.
#pragma once

#include <cuda/__functional/address_stability.h>
#include <thrust_ext/dispatch/iterators/lowering.h>
#include <thrust_ext/system/host/temporaries.h>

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

// True for a functor of ours where stock's own, in the same algorithm, proclaims that its arguments may be
// copies.
template <class Op>
inline constexpr bool stock_proclaims_copyable = false;

// `T` is the element that is written, or `no_output`.
template <class T, class Op, class... In>
struct functor_traits {
  static constexpr expression computed = (of_functor<Op> + ... + of_operand<In>);
  static constexpr bool is_known =
      !(computed + of_type<T>).has(expression::unknown | expression::indirection);
  // Integer division has no vector instruction.
  static constexpr bool is_cheap =
      is_known && !(computed.has(expression::division) && computed.has(expression::integers));
  static constexpr bool gains_from_literals =
      (computed.has(expression::integer_constant) && computed.has(expression::scaling)) ||
      (computed.has(expression::float_constant | expression::double_constant) &&
       computed.has(expression::division)) ||
      (computed.has(expression::double_constant) && !std::is_same_v<T, double>);
  static constexpr bool proclaims_copyable =
      ::cuda::proclaims_copyable_arguments<Op>::value || stock_proclaims_copyable<Op>;
  static constexpr functor_shape shape{is_known,
                                       is_cheap,
                                       (computed + of_type<T>).has(expression::floats),
                                       gains_from_literals,
                                       proclaims_copyable,
                                       computed.operations};
};

template <bool IsOnHost, class Out, class Op, class... In>
constexpr map_shape shape_of_map() {
  using T = std::remove_pointer_t<Out>;
  using traits = functor_traits<T, Op, In...>;
  map_shape shape{};
  shape.functor = traits::shape;
  shape.out_bytes = stored_bytes<Out>;
  shape.in = total_footprint<In...>;
  shape.out_alignment = alignof(T);
  shape.inputs = sizeof...(In);
  shape.has_nested_input = (is_nested<In> || ...);
  shape.reads_only_memory = ((stored_bytes<In> != 0) && ...);
  shape.is_generator = (std::is_same_v<In, index_operand> && ...);
  shape.is_gather = traits::computed.has(expression::indirection);
  shape.narrows_index = (narrows_index<T, In> || ...);
  if constexpr (IsOnHost && !traits::is_cheap) {
    if constexpr (std::is_pointer_v<Out> && is_callable<void, Op, argument_t<In>...>) {
      shape.has_movable_result = assigns_as_bytes<T, call_result_t<Op, argument_t<In>...>>;
    }
  }
  return shape;
}

// Whether a call runs code of the program's: a functor, an iterator, an operator or a constructor that we do
// not know. Nothing can be assumed of such code, so it must run as it does on stock.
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
    return true;  // Its elements may lie anywhere, even in the output, so it too needs stock's order.
  } else if constexpr (built::kind != nesting::none) {
    return of_functor<typename built::functor>.has(expression::unknown) || (is_opaque<Parts> || ...);
  } else if constexpr (is_array<Iterator>) {
    return !host::is_storable<value_t<Iterator>>;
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
