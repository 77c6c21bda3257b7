// The folds that count, and that combine integers in any order.
#pragma once

#include <thrust_ext/detail/fold/stretch.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Traits, class Total>
struct whole_range_fold {
  using traits = Traits;
  using result = Total;
  static constexpr size_t reach = 0;
  static constexpr fold_kind kind = fold_kind::sum;
  static constexpr bool may_stop = false;
  static constexpr bool needs_addresses = true;

  THRUST_EXT_HOST_DEVICE static bool is_final(result /*total*/) { return false; }
};

// Adds up the predicate's answers, each converted to `Answer`.
template <class Traits, class Op, class Answer, shown What = shown::element>
struct count_fold : whole_range_fold<Traits, std::ptrdiff_t> {
  using predicate = predicate_call<Answer, What>;
  static constexpr bool needs_addresses = !predicate::copies;

  Op op;

  template <class In>
  THRUST_EXT_HOST_DEVICE static std::ptrdiff_t start(In /*in*/) {
    return 0;
  }
  THRUST_EXT_HOST_DEVICE static std::ptrdiff_t combine(std::ptrdiff_t a, std::ptrdiff_t b) { return a + b; }

  THRUST_EXT_NO_EXEC_CHECK
  template <class Stretch, class In>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take(std::ptrdiff_t& total, Stretch part, In in) {
    using answer = decltype(predicate::at(op, 0, in));
    using counter =
        std::conditional_t<std::is_same_v<answer, bool>, typename Stretch::template counter<In>, Answer>;
    counter count = 0;
    for (unsigned i = 0; i < part.size(); ++i) {
      count = static_cast<counter>(count + predicate::at(op, Stretch::offset(i), in));
    }
    total += static_cast<std::ptrdiff_t>(count);
  }
};

// `Combine` is associative and commutative on `Total`, and `neutral` changes nothing under it.
template <class Traits, class Total, class Combine, class Term>
struct sum_fold : whole_range_fold<Traits, Total> {
  Total neutral;
  Combine combiner;
  Term term;

  template <class... In>
  THRUST_EXT_HOST_DEVICE Total start(In... /*in*/) const {
    return neutral;
  }
  THRUST_EXT_HOST_DEVICE Total combine(Total a, Total b) {
    return static_cast<Total>(detail::call(combiner, a, b));
  }

  template <class Stretch, class... In>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take(Total& total, Stretch part, In... in) {
    for (unsigned i = 0; i < part.size(); ++i) {
      total = combine(total, static_cast<Total>(detail::call_on<Total>(term, in[Stretch::offset(i)]...)));
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
