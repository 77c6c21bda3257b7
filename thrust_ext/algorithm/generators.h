// The overloads of generate and generate_n: a map of no input.
#pragma once

#include <thrust/generate.h>
#include <thrust_ext/algorithm/map.h>

THRUST_NAMESPACE_BEGIN
namespace detail {
template <typename>
struct fill_functor;
}  // namespace detail
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(generate, A, A, B);
THRUST_EXT_DECLARE_DECOYS(generate_n, A, C, B);
THRUST_EXT_DEFINE_PROBE(generate);
THRUST_EXT_DEFINE_PROBE(generate_n);
}  // namespace probe

// On the host, a fill that was left to stock goes on as a generate.
template <class Op>
struct is_own_generator : std::true_type {};
template <class T>
struct is_own_generator<thrust::detail::fill_functor<T>> : std::false_type {};

template <class Policy, class Output, class Op, class Size = std::ptrdiff_t>
using if_generate_is_ours = if_all<std::is_integral<Size>, is_own_generator<Op>, may_map<Policy, Output, Op>,
                                   probe::no_user_generate<void, Policy, Output, Output, Op>,
                                   probe::no_user_generate_n<void, Policy, Output, Size, Op>>;

namespace overloads {

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Op, if_generate_is_ours<Policy, Output, Op> = 0>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void generate(Policy& policy, Output first, Output last,
                                                              Op op) {
  if (!detail::try_map("generate", policy, first, last - first, op)) {
    thrust::generate(detail::on_stock(policy), first, last, op);
  }
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Size, class Op, if_generate_is_ours<Policy, Output, Op, Size> = 0>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Output generate_n(Policy& policy, Output first, Size size,
                                                                  Op op) {
  const auto count = static_cast<std::ptrdiff_t>(detail::count_from(size));
  return detail::try_map("generate_n", policy, first, count, op)
             ? first + count
             : thrust::generate_n(detail::on_stock(policy), first, count, op);
}

}  // namespace overloads
}  // namespace detail
THRUST_EXT_NAMESPACE_END
