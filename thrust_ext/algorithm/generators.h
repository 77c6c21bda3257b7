// generate and generate_n: a map of no input.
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

// On the host, a fill that was left to stock goes on as a generate.
template <class Op>
struct is_own_generator : std::true_type {};
template <class T>
struct is_own_generator<thrust::detail::fill_functor<T>> : std::false_type {};

template <class Policy, class Output, class Op, class Size = std::ptrdiff_t>
using may_generate =
    std::conjunction<need<reason::size, std::is_integral<Size>>, need<reason::functor, is_own_generator<Op>>,
                     may_map<Policy, Output, Op>,
                     need<reason::overload, probe::no_user_generator<Policy, Output, Op, Size>>>;

template <class Policy, class Output, class Op>
struct implementation<names::generate, Policy, Output, Output, Op> : may_generate<Policy, Output, Op> {
  THRUST_EXT_INLINE_MEMBER void run(Policy& policy, Output first, Output last, Op op) {
    if (!detail::try_map("generate", policy, first, last - first, op)) {
      if constexpr (may_decline<Policy, Output, Op>) {
        thrust::generate(detail::on_stock(policy), first, last, op);
      }
    }
  }
};

template <class Policy, class Output, class Size, class Op>
struct implementation<names::generate_n, Policy, Output, Size, Op> : may_generate<Policy, Output, Op, Size> {
  THRUST_EXT_INLINE_MEMBER Output run(Policy& policy, Output first, Size size, Op op) {
    const auto count = static_cast<std::ptrdiff_t>(detail::count_from(size));
    if (!detail::try_map("generate_n", policy, first, count, op)) {
      if constexpr (may_decline<Policy, Output, Op>) {
        return thrust::generate_n(detail::on_stock(policy), first, count, op);
      }
    }
    return first + count;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
