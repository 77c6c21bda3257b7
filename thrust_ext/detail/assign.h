// Calls a functor and assigns its result, as stock does.
//
// A `__device__` lambda has a call operator only in nvcc's device pass. On CUDA, ask about its result
// inside the kernel, and let nothing on the host depend on the answer.
#pragma once

#include <thrust_ext/detail/config.h>
#include <type_traits>
#include <utility>

struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T>
using plain_t = std::remove_cv_t<std::remove_reference_t<T>>;

// The conversions and operators of these types use the value and nothing else.
template <class T>
inline constexpr bool is_number =
    std::is_arithmetic_v<T> || std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

// Stock converts arguments and results as silently, from inside a system header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wdouble-promotion"

template <class Enable, class Op, class... Arguments>
inline constexpr bool is_callable = false;
template <class Op, class... Arguments>
inline constexpr bool
    is_callable<std::void_t<decltype(std::declval<Op&>()(std::declval<Arguments>()...))>, Op, Arguments...> =
        true;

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
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void assign_result(T&& element, Op& op,
                                                                   Arguments&&... arguments) {
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): the conversion is the program's.
  static_cast<T&&>(element) = detail::call(op, static_cast<Arguments&&>(arguments)...);
}

THRUST_EXT_NO_EXEC_CHECK
template <class T, class Value>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void assign(T&& element, Value&& value) {
  static_cast<T&&>(element) = static_cast<Value&&>(value);
}

// Its copies all call one functor.
template <class Op>
struct functor_reference {
  Op* op;

  template <class... Arguments>
  THRUST_EXT_ALWAYS_INLINE auto operator()(Arguments&&... arguments) const
      -> decltype((*op)(static_cast<Arguments&&>(arguments)...)) {
    return (*op)(static_cast<Arguments&&>(arguments)...);
  }
};

template <class T, class Value>
THRUST_EXT_ALWAYS_INLINE T converted(Value&& value) {
  T result = static_cast<Value&&>(value);
  return result;
}
#pragma GCC diagnostic pop

}  // namespace detail
THRUST_EXT_NAMESPACE_END
