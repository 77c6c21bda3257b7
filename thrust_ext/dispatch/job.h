// What an algorithm's rewrite returns: a job that is ready to run, or the reason why there is none.
#pragma once

#include <thrust_ext/detail/verdict.h>
#include <type_traits>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

struct unserved {};

// Each file in algorithm/ specialises this for its routes, with a static `rewrite(arguments...)` for each
// form.
template <class Name, class System, class Enable = void>
struct algorithm : unserved {};

// An algorithm's `mends(arguments...)` returns `std::true_type` if stock gets such a call wrong. It is then
// ours even with iterators that we do not know, and even from within another algorithm.
template <class Enable, class Algorithm, class... Arguments>
inline constexpr bool mends_stock = false;
template <class Algorithm, class... Arguments>
inline constexpr bool
    mends_stock<std::enable_if_t<decltype(Algorithm::mends(std::declval<const Arguments&>()...))::value>,
                Algorithm, Arguments...> = true;

// A base of an algorithm whose form on stock is too long to inline.
struct has_long_stock {};

template <reason Why>
struct left {
  static constexpr reason why = Why;

  template <class Finish>
  left returning(const Finish& /*finish*/) const {
    return {};
  }
};

// A primitive has three members beside its loop or kernel:
//   gain                                     a verdict, from the types alone.
//   why_not_now(count, operands...)          a reason against the call that only the run can show.
//   run(policy, found, count, operands...)   does the work, and returns the path for the trace.
//
// `with_operands(use)` returns `use(operands...)`. It is called only if the range is not empty.
// `finish(found)` gives what the algorithm returns.
template <class Primitive, reason Why, class Found, class WithOperands, class Finish>
struct job {
  using primitive = Primitive;
  static constexpr reason why = detail::first_of(Why, Primitive::gain.why);
  static constexpr size_t least_count = Primitive::gain.least_count;

  std::ptrdiff_t count;
  Found found;
  WithOperands with_operands;
  Finish finish;

  template <class Other>
  job<Primitive, Why, Found, WithOperands, Other> returning(Other other) const {
    return {count, found, with_operands, other};
  }
};

struct as_found {
  template <class Found>
  Found operator()(const Found& found) const {
    return found;
  }
};

// Finishes a job that has found an index, or a count.
template <class Iterator>
struct offset_from {
  Iterator first;

  template <class Count>
  Iterator operator()(Count count) const {
    return first + static_cast<std::ptrdiff_t>(count);
  }
};

template <class Iterator>
offset_from(Iterator) -> offset_from<Iterator>;

// `Why` is any reason against the call's iterators.
template <class Primitive, reason Why = reason::none, class Found, class WithOperands>
job<Primitive, Why, Found, WithOperands, as_found> make_job(std::ptrdiff_t count, const Found& found,
                                                            const WithOperands& with_operands) {
  return {count, found, with_operands, {}};
}

// The count of an algorithm such as `fill_n`.
template <class Size>
using if_count = std::enable_if_t<std::is_integral_v<Size>, int>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
