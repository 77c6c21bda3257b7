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

// `run(policy, found)` does the work and returns its outcome. `finish(found)` then gives what the algorithm
// returns.
template <size_t LeastCount, class Found, class Run, class Finish>
struct job {
  static constexpr reason why = reason::none;
  static constexpr size_t least_count = LeastCount;

  std::ptrdiff_t count;
  size_t element_bytes;
  Found found;
  Run run;
  Finish finish;

  template <class Other>
  job<LeastCount, Found, Run, Other> returning(Other other) const {
    return {count, element_bytes, found, run, other};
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

template <size_t LeastCount, class Found, class Run>
job<LeastCount, Found, Run, as_found> make_job(std::ptrdiff_t count, size_t element_bytes, const Found& found,
                                               const Run& run) {
  return {count, element_bytes, found, run, {}};
}

// The count of an algorithm such as `fill_n`.
template <class Size>
using if_count = std::enable_if_t<std::is_integral_v<Size>, int>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
