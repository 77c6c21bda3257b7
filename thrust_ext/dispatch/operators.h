// Which library operator a functor is, where a fold must know more than that it is one.
#pragma once

#include <thrust_ext/dispatch/expressions.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// The operators that stock uses where a call names none. CUB chooses its order of summing by their types.
#if THRUST_EXT_HAS_THRUST_OPERATORS
namespace stock_operators = THRUST_NS_QUALIFIER;
#else
namespace stock_operators = ::cuda::std;
#endif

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

template <class Op>
inline constexpr operation operation_of = operation::other;

// clang-format off
#define THRUST_EXT_OPERATOR(space, name) \
  template <class T> inline constexpr operation operation_of<space::name<T>> = operation::name;
#if THRUST_EXT_HAS_THRUST_OPERATORS
#define THRUST_EXT_OLD_OPERATOR(name) THRUST_EXT_OPERATOR(thrust, name)
#else
#define THRUST_EXT_OLD_OPERATOR(name)
#endif
#define THRUST_EXT_STD_OPERATOR(name) \
  THRUST_EXT_OPERATOR(::std, name) THRUST_EXT_OPERATOR(::cuda::std, name) THRUST_EXT_OLD_OPERATOR(name)
THRUST_EXT_STD_OPERATOR(plus) THRUST_EXT_STD_OPERATOR(multiplies) THRUST_EXT_STD_OPERATOR(less) THRUST_EXT_STD_OPERATOR(greater)
THRUST_EXT_STD_OPERATOR(bit_and) THRUST_EXT_STD_OPERATOR(bit_or) THRUST_EXT_STD_OPERATOR(bit_xor)
THRUST_EXT_OPERATOR(::cuda, minimum) THRUST_EXT_OPERATOR(::cuda, maximum)
THRUST_EXT_OLD_OPERATOR(minimum) THRUST_EXT_OLD_OPERATOR(maximum)
#undef THRUST_EXT_STD_OPERATOR
#undef THRUST_EXT_OLD_OPERATOR
#undef THRUST_EXT_OPERATOR

// Whether the operator takes a T without converting it.
template <class Op, class T> inline constexpr bool operates_on = false;
template <template <class> class Op, class Argument, class T>
inline constexpr bool operates_on<Op<Argument>, T> = std::is_void_v<Argument> || std::is_same_v<Argument, T>;
// clang-format on

}  // namespace detail
THRUST_EXT_NAMESPACE_END
