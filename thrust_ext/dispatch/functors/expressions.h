// The known functors: library operators and placeholder expressions on numbers, and what each computes.
#pragma once

#include <cuda/__functional/maximum.h>
#include <cuda/__functional/minimum.h>
#include <cuda/__functional/proclaim_return_type.h>
#include <cuda/std/__functional/identity.h>
#include <cuda/std/__functional/operations.h>
#include <thrust/functional.h>
#include <thrust_ext/detail/arithmetic.h>
#include <thrust_ext/detail/assign.h>

// All of <functional> takes a tenth as long to compile as Thrust does.
#if __has_include(<bits/stl_function.h>)
#include <bits/stl_function.h>
#else
#include <functional>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// The operators that stock uses where a call names none. CUB chooses its order of summing by their types.
#if THRUST_EXT_HAS_THRUST_OPERATORS
namespace stock_operators = THRUST_NS_QUALIFIER;
#else
namespace stock_operators = ::cuda::std;
#endif

// Which library operator a functor is, where that matters. A commutative one is also associative on integers.
enum class operation : std::uint8_t {
  other,
  plus,
  multiplies,
  bit_and,
  bit_or,
  bit_xor,
  minimum,
  maximum,
  less,
  greater
};

constexpr bool is_commutative(operation kind) {
  return kind != operation::other && kind != operation::less && kind != operation::greater;
}

// What an expression holds anywhere within it. Adding two gives what they hold together.
struct expression {
  enum part : unsigned {  // NOLINT(performance-enum-size): its bits are combined as `unsigned`.
    unknown = 1U << 0U,
    integers = 1U << 1U,
    floats = 1U << 2U,
    integer_constant = 1U << 3U,
    float_constant = 1U << 4U,
    double_constant = 1U << 5U,
    division = 1U << 6U,
    // An operation, such as a product or a comparison, that is cheaper on integers if a side is a literal.
    scaling = 1U << 7U,
    // A read or a write at an index that comes from memory.
    indirection = 1U << 8U,
  };

  unsigned parts = 0;
  unsigned operations = 0;
  operation kind = operation::other;

  constexpr bool has(unsigned any_of) const { return (parts & any_of) != 0; }
  constexpr expression operator+(expression other) const {
    return {parts | other.parts, operations + other.operations};
  }
};

// `void` is the type of an operator that deduces its arguments.
template <class T>
inline constexpr expression of_type{std::is_floating_point_v<T> && !std::is_same_v<T, long double>
                                        ? expression::floats
                                    : std::is_integral_v<T> ? expression::integers
                                    : std::is_void_v<T>     ? 0U
                                                            : expression::unknown};

template <class T>
inline constexpr expression of_constant =
    of_type<T> + expression{std::is_integral_v<T>      ? expression::integer_constant
                            : std::is_same_v<T, float> ? expression::float_constant
                                                       : expression::double_constant};

template <class Op>
inline constexpr expression of_functor{expression::unknown};

// clang-format off
#define THRUST_EXT_OPERATOR(name, extra, kind) \
  template <class T> inline constexpr expression of_functor<name<T>>{of_type<T>.parts | (extra), 1, operation::kind};
#if THRUST_EXT_HAS_THRUST_OPERATORS
#define THRUST_EXT_OLD_OPERATOR(name, ...) THRUST_EXT_OPERATOR(thrust::name, __VA_ARGS__)
#else
#define THRUST_EXT_OLD_OPERATOR(name, ...)
#endif
#define THRUST_EXT_STD_OPERATOR(name, ...) \
  THRUST_EXT_OPERATOR(::std::name, __VA_ARGS__) THRUST_EXT_OPERATOR(::cuda::std::name, __VA_ARGS__) THRUST_EXT_OLD_OPERATOR(name, __VA_ARGS__)

THRUST_EXT_STD_OPERATOR(plus, 0U, plus)
THRUST_EXT_STD_OPERATOR(minus, 0U, other)
THRUST_EXT_STD_OPERATOR(negate, 0U, other)
THRUST_EXT_STD_OPERATOR(bit_and, 0U, bit_and)
THRUST_EXT_STD_OPERATOR(bit_or, 0U, bit_or)
THRUST_EXT_STD_OPERATOR(bit_xor, 0U, bit_xor)
THRUST_EXT_STD_OPERATOR(divides, expression::division, other)
THRUST_EXT_STD_OPERATOR(modulus, expression::division, other)
THRUST_EXT_STD_OPERATOR(multiplies, expression::scaling, multiplies)
THRUST_EXT_STD_OPERATOR(equal_to, expression::scaling, other)
THRUST_EXT_STD_OPERATOR(not_equal_to, expression::scaling, other)
THRUST_EXT_STD_OPERATOR(less, expression::scaling, less)
THRUST_EXT_STD_OPERATOR(less_equal, expression::scaling, other)
THRUST_EXT_STD_OPERATOR(greater, expression::scaling, greater)
THRUST_EXT_STD_OPERATOR(greater_equal, expression::scaling, other)
THRUST_EXT_STD_OPERATOR(logical_and, expression::scaling, other)
THRUST_EXT_STD_OPERATOR(logical_or, expression::scaling, other)
THRUST_EXT_STD_OPERATOR(logical_not, expression::scaling, other)
THRUST_EXT_OPERATOR(::std::bit_not, 0U, other) THRUST_EXT_OPERATOR(::cuda::std::bit_not, 0U, other)
THRUST_EXT_OPERATOR(thrust::square, expression::scaling, other)
THRUST_EXT_OPERATOR(::cuda::maximum, expression::scaling, maximum) THRUST_EXT_OLD_OPERATOR(maximum, expression::scaling, maximum)
THRUST_EXT_OPERATOR(::cuda::minimum, expression::scaling, minimum) THRUST_EXT_OLD_OPERATOR(minimum, expression::scaling, minimum)

#undef THRUST_EXT_STD_OPERATOR
#undef THRUST_EXT_OLD_OPERATOR
#undef THRUST_EXT_OPERATOR

// Placeholder expressions. Those that assign, such as `_1 += 2`, are unknown.
namespace placeholders = thrust::detail::functional;
template <> inline constexpr expression of_functor<placeholders::unary_plus>{};
template <> inline constexpr expression of_functor<placeholders::bit_not>{0, 1};
template <> inline constexpr expression of_functor<placeholders::bit_lshift>{expression::scaling, 1};
template <> inline constexpr expression of_functor<placeholders::bit_rshift>{expression::scaling, 1};
template <unsigned Position> inline constexpr expression of_functor<placeholders::argument<Position>>{};
template <class T> inline constexpr expression of_functor<placeholders::value<T>> = of_constant<T>;
template <class Op> inline constexpr expression of_functor<placeholders::actor<Op>> = of_functor<Op>;
template <class Op> inline constexpr expression of_functor<placeholders::operator_adaptor<Op>> = of_functor<Op>;
template <class... Ops> inline constexpr expression of_functor<placeholders::composite<Ops...>> = (of_functor<Ops> + ...);

template <> inline constexpr expression of_functor<::cuda::std::identity>{};
template <class Result, class Op>
inline constexpr expression of_functor<::cuda::__detail::__return_type_wrapper<Result, Op>> = of_functor<Op> + expression{};

// Whether a library operator takes a T without converting it.
template <class Op, class T> inline constexpr bool operates_on = false;
template <template <class> class Op, class Argument, class T>
inline constexpr bool operates_on<Op<Argument>, T> = std::is_void_v<Argument> || std::is_same_v<Argument, T>;
// clang-format on

template <class Key, class Less>
inline constexpr bool is_plain_order =
    operates_on<Less, Key> &&
    (of_functor<Less>.kind == operation::less || of_functor<Less>.kind == operation::greater);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
