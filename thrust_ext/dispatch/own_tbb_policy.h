// The policy that opts in to TBB.
#pragma once

#include <thrust/system/tbb/execution_policy.h>
#include <thrust_ext/dispatch/overloads.h>
#include <thrust_ext/dispatch/tbb_policies.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::overloads {
template <class Derived>
struct tbb_base : thrust::tbb::execution_policy<Derived> {};
}  // namespace detail::overloads

namespace tbb {
THRUST_EXT_GLOBAL_CONSTANT detail::overloads::policy<detail::overloads::tbb_base> par{};
}  // namespace tbb

THRUST_EXT_NAMESPACE_END
