// The type of the policies that opt in.
#pragma once

#include <thrust/detail/allocator_aware_execution_policy.h>
#include <thrust_ext/dispatch/overloads.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::overloads {

// `Base` is declared in this namespace too, so lookup finds our overloads even for `policy(allocator)`.
template <template <class> class Base>
struct policy : Base<policy<Base>>, thrust::detail::allocator_aware_execution_policy<Base> {};

}  // namespace detail::overloads
THRUST_EXT_NAMESPACE_END
