// What can be told about a functor from its type.
//
// A `__device__` lambda has a call operator only in nvcc's device pass. On CUDA, ask these questions
// inside the kernel, and let nothing on the host depend on the answers.
#pragma once

#include <thrust_ext/detail/config.h>

#include <thrust/functional.h>

#include <cuda/__functional/address_stability.h>
#include <functional>
#include <type_traits>
#include <utility>

struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

THRUST_NAMESPACE_BEGIN
namespace system::detail::generic::detail {
#if THRUST_EXT_SEQUENCE_FUNCTOR_HAS_TWO_PARAMETERS
template <typename, typename>
#else
template <typename>
#endif
struct compute_sequence_value;
}  // namespace system::detail::generic::detail
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T>
using plain_t = std::remove_cv_t<std::remove_reference_t<T>>;

// The conversions and operators of these types use the value and nothing else.
template <class T>
inline constexpr bool is_number =
    std::is_arithmetic_v<T> || std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

// The functor that thrust::sequence hands to tabulate.
template <class Op>
inline constexpr bool is_sequence_functor = false;
template <class... T>
inline constexpr bool
    is_sequence_functor<thrust::system::detail::generic::detail::compute_sequence_value<T...>> = true;

// Library functors that, given numbers, only compute a result from them.
template <class Op>
inline constexpr bool is_operator = false;

template <class T>
inline constexpr bool is_number_or_void = is_number<T> || std::is_void_v<T>;

#define THRUST_EXT_OPERATOR(name) \
  template <class T>              \
  inline constexpr bool is_operator<name<T>> = is_number_or_void<T>;
#define THRUST_EXT_STD_OPERATOR(name) THRUST_EXT_OPERATOR(::std::name) THRUST_EXT_OPERATOR(::cuda::std::name)
// clang-format off
THRUST_EXT_STD_OPERATOR(plus) THRUST_EXT_STD_OPERATOR(minus) THRUST_EXT_STD_OPERATOR(negate)
THRUST_EXT_STD_OPERATOR(multiplies) THRUST_EXT_STD_OPERATOR(divides) THRUST_EXT_STD_OPERATOR(modulus)
THRUST_EXT_STD_OPERATOR(bit_and) THRUST_EXT_STD_OPERATOR(bit_or) THRUST_EXT_STD_OPERATOR(bit_xor)
THRUST_EXT_STD_OPERATOR(bit_not) THRUST_EXT_STD_OPERATOR(equal_to) THRUST_EXT_STD_OPERATOR(not_equal_to)
THRUST_EXT_STD_OPERATOR(less) THRUST_EXT_STD_OPERATOR(less_equal) THRUST_EXT_STD_OPERATOR(greater)
THRUST_EXT_STD_OPERATOR(greater_equal) THRUST_EXT_STD_OPERATOR(logical_and)
THRUST_EXT_STD_OPERATOR(logical_or) THRUST_EXT_STD_OPERATOR(logical_not)
THRUST_EXT_OPERATOR(::cuda::maximum) THRUST_EXT_OPERATOR(::cuda::minimum) THRUST_EXT_OPERATOR(thrust::square)
#undef THRUST_EXT_STD_OPERATOR
#undef THRUST_EXT_OPERATOR

// Placeholder expressions. Those that assign, such as `_1 += 2`, are left out.
namespace placeholders = thrust::detail::functional;
template <> inline constexpr bool is_operator<placeholders::unary_plus> = true;
template <> inline constexpr bool is_operator<placeholders::bit_not> = true;
template <> inline constexpr bool is_operator<placeholders::bit_lshift> = true;
template <> inline constexpr bool is_operator<placeholders::bit_rshift> = true;
template <unsigned Position> inline constexpr bool is_operator<placeholders::argument<Position>> = true;
template <class T> inline constexpr bool is_operator<placeholders::value<T>> = is_number<T>;
template <class Op> inline constexpr bool is_operator<placeholders::actor<Op>> = is_operator<Op>;
template <class Op> inline constexpr bool is_operator<placeholders::operator_adaptor<Op>> = is_operator<Op>;
template <class... Ops> inline constexpr bool is_operator<placeholders::composite<Ops...>> = (is_operator<Ops> && ...);

template <> inline constexpr bool is_operator<::cuda::std::identity> = true;
template <class... T>
inline constexpr bool is_operator<thrust::system::detail::generic::detail::compute_sequence_value<T...>> = (is_number_or_void<T> && ...);
// clang-format on

// The call has no effect and reads no memory, so nothing can tell when or where it ran.
template <class Op, class... Arguments>
inline constexpr bool is_pure = is_operator<Op> && (is_number<plain_t<Arguments>> && ...);

template <class... Types>
struct type_list {};

template <class Result, class Class, class... Parameters>
THRUST_EXT_HOST_DEVICE type_list<Parameters...> parameters_of(Result (Class::*)(Parameters...));
template <class Result, class Class, class... Parameters>
THRUST_EXT_HOST_DEVICE type_list<Parameters...> parameters_of(Result (Class::*)(Parameters...) const);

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
inline constexpr bool takes_values<Op, Arguments, std::void_t<decltype(parameters_of(&Op::operator()))>> =
    are_copies_of<decltype(parameters_of(&Op::operator())), Arguments>;

// The functor cannot tell an element from a copy of it.
template <class Op, class... Arguments>
inline constexpr bool ignores_addresses =
    (!std::is_reference_v<Arguments> && ...) || ::cuda::proclaims_copyable_arguments<Op>::value ||
    is_pure<Op, Arguments...> || takes_values<Op, type_list<Arguments...>>;

template <class Enable, class Op, class... Arguments>
inline constexpr bool is_callable = false;
template <class Op, class... Arguments>
inline constexpr bool
    is_callable<std::void_t<decltype(std::declval<Op&>()(std::declval<Arguments>()...))>, Op, Arguments...> =
        true;

// Stock converts arguments and results as silently, from inside a system header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wdouble-promotion"

// Stock hands over a computed argument as an lvalue on some systems and an rvalue on others; both work here.
THRUST_EXT_NO_EXEC_CHECK
template <class Op, class... Arguments>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE decltype(auto) call(Op& op, Arguments&&... arguments) {
  if constexpr (is_callable<void, Op, Arguments...>) {
    return op(static_cast<Arguments&&>(arguments)...);
  } else {
    return op(arguments...);
  }
}

template <class Op, class... Arguments>
using call_result_t = decltype(detail::call(std::declval<Op&>(), std::declval<Arguments>()...));

// Assigning the result to a temporary and copying its bytes is what assigning it to the element would do.
template <class T, class Result>
inline constexpr bool assigns_as_bytes = std::is_scalar_v<T> || std::is_trivially_assignable_v<T&, Result> ||
                                         (is_number<T> && is_number<plain_t<Result>>);

THRUST_EXT_NO_EXEC_CHECK
template <class T, class Op, class... Arguments>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void assign_result(T& element, Op& op,
                                                                   Arguments&&... arguments) {
  element = detail::call(op, static_cast<Arguments&&>(arguments)...);
}
#pragma GCC diagnostic pop

}  // namespace detail
THRUST_EXT_NAMESPACE_END
