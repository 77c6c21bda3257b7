// for_each and for_each_n, over elements in memory.
#pragma once

#include <thrust_ext/algorithm/rewrite.h>

// Argument-dependent lookup finds these for the functors with which Thrust builds algorithms on for_each.
// clang-format off
THRUST_NAMESPACE_BEGIN
namespace detail { std::true_type thrust_ext_is_internal(const void*); }
namespace system::detail::generic { using THRUST_NS_QUALIFIER::detail::thrust_ext_is_internal; }
namespace system::detail::generic::detail { using THRUST_NS_QUALIFIER::detail::thrust_ext_is_internal; }
THRUST_NAMESPACE_END
// clang-format on

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
template <class Op, class = void>
struct is_programs_functor : std::true_type {};
template <class Op>
struct is_programs_functor<Op, std::void_t<decltype(thrust_ext_is_internal(std::declval<Op*>()))>>
    : std::false_type {};
}  // namespace probe

// Where another algorithm has left a call to stock, it stays there.
template <class Policy, class Size, class Op>
using may_visit =
    std::conjunction<in_parallel<Policy>, need<reason::size, std::is_integral<Size>>,
                     need<reason::functor, std::disjunction<std::bool_constant<runs_on_cuda<Policy>>,
                                                            probe::is_programs_functor<Op>>>>;

template <class Policy, class Input, class Op>
struct may_rewrite<names::for_each, Policy, Input, Input, Op> : may_visit<Policy, std::ptrdiff_t, Op> {};
template <class Policy, class Input, class Size, class Op>
struct may_rewrite<names::for_each_n, Policy, Input, Size, Op> : may_visit<Policy, Size, Op> {};

template <class AsMap, class Input, class Op>
auto rewrite(names::for_each* /*name*/, AsMap as_map, Input first, Input last, Op op) {
  return as_map(first, between{first, last}, no_output{}, op, first);
}

template <class AsMap, class Input, class Size, class Op>
auto rewrite(names::for_each_n* /*name*/, AsMap as_map, Input first, Size count, Op op) {
  return as_map(first, counted{count}, no_output{}, op, first);
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(for_each);
THRUST_EXT_IMPLEMENT_BY_REWRITE(for_each_n);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
