// generate, tabulate and sequence: maps of nothing, or of the index.
#pragma once

#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System>
struct algorithm<names::generate, System> {
  template <class Output, class Op>
  static auto rewrite(Output first, Output last, Op op) {
    return detail::map<System>(last - first, first, op);
  }
};

template <class System>
struct algorithm<names::generate_n, System> {
  template <class Output, class Size, class Op, if_count<Size> = 0>
  static auto rewrite(Output first, Size count, Op op) {
    return detail::map<System>(static_cast<std::ptrdiff_t>(count), first, op);
  }
};

template <class System>
struct algorithm<names::tabulate, System> {
  template <class Output, class Op>
  static auto rewrite(Output first, Output last, Op op) {
    return detail::map<System>(last - first, first, op, index_operand{0});
  }
};

template <class T>
struct progression {
  T init;
  T step;
  THRUST_EXT_HOST_DEVICE T operator()(std::ptrdiff_t index) const {
    return static_cast<T>(init + step * static_cast<T>(index));
  }
};

// The step is nearly always a literal.
template <class T>
inline constexpr expression of_functor<progression<T>> =
    (std::is_integral_v<T> ? of_constant<T> : of_type<T>)+expression{expression::scaling, 2};

template <class System>
struct algorithm<names::sequence, System> {
  template <class Output, class T = value_t<Output>,
            std::enable_if_t<std::is_arithmetic_v<T> && !std::is_same_v<T, bool>, int> = 0>
  static auto rewrite(Output first, Output last, T init = 0, T step = 1) {
    return detail::map<System>(last - first, first, progression<T>{init, step}, index_operand{0});
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
