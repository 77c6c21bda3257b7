// count and count_if.
#pragma once

#include <thrust_ext/algorithm/equality.h>
#include <thrust_ext/algorithm/fold.h>
#include <thrust_ext/detail/fold/sum_fold.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System>
struct algorithm<names::count_if, System> {
  template <class Input, class Op>
  static auto rewrite(Input first, Input last, Op op) {
    if constexpr (why_unfoldable<Input> != reason::none) {
      return left<why_unfoldable<Input>>{};
    } else {
      // On CUDA, stock counts a predicate's answer of 2 twice.
      using answer = std::conditional_t<System::is_cuda, std::ptrdiff_t, bool>;
      using fold = count_fold<predicate_traits<Op, Input>, Op, answer,
                              detail::unless_wrapped<Input>(shown::const_element)>;
      return detail::fold_range<System>(last - first, fold{{}, op}, first);
    }
  }
};

template <class System>
struct algorithm<names::count, System> {
  template <class Input, class Value, if_plain_value<Value> = 0>
  static auto rewrite(Input first, Input last, const Value& value) {
    return algorithm<names::count_if, System>::rewrite(first, last,
                                                       detail::equality_with<System, Input>(value));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
