// The fold primitive: operands to one value.
#pragma once

#include <thrust_ext/dispatch/call.h>
#include <thrust_ext/dispatch/functors.h>
#include <thrust_ext/system/cpp/host_fold.h>
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/cuda_fold.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Input>
using fold_operand_t = operand_t<Input, handed::value>;

// A fold gains by how it reads memory, so it takes no input that is only computed.
template <class... Inputs>
inline constexpr reason why_unfoldable = detail::first_of(
    why_unreadable<Inputs>..., detail::unless(survey_of<Inputs>.memory.runs != 0, reason::iterator)...);

template <class Op, class... Inputs>
using predicate_traits = functor_traits<bool, Op, fold_operand_t<Inputs>...>;

// Stock cannot show a predicate the element behind a wrapped reference, such as a device_vector's.
template <class... Inputs>
constexpr shown unless_wrapped(shown what) {
  return (std::is_reference_v<decltype(*std::declval<Inputs&>())> && ...) ? what : shown::const_copy;
}

// The inputs are foldable. The job finds the fold's result.
template <class System, class Fold, class... Inputs>
auto fold_range([[maybe_unused]] std::ptrdiff_t count, [[maybe_unused]] const Fold& fold,
                [[maybe_unused]] const Inputs&... inputs) {
  constexpr verdict gain = detail::choose(System{}, shape_of_fold<Fold, fold_operand_t<Inputs>...>);
  if constexpr (gain.why != reason::none) {
    return left<gain.why>{};
  } else {
    const auto run = [=](auto& policy, typename Fold::result& found) {
      return detail::fold_on(System{}, policy, found, static_cast<size_t>(count), fold,
                             detail::operand_of<handed::value>(inputs)...);
    };
    return detail::make_job<gain.least_count>(count, total_stored_bytes<fold_operand_t<Inputs>...>,
                                              typename Fold::result(), run);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
