// The policy that opts in to OpenMP.
#pragma once

#include <thrust/system/omp/execution_policy.h>
#include <thrust_ext/dispatch/overloads.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::overloads {
template <class Derived>
struct omp_base : thrust::omp::execution_policy<Derived> {};
}  // namespace detail::overloads

namespace omp {
THRUST_EXT_GLOBAL_CONSTANT detail::overloads::policy<detail::overloads::omp_base> par{};
}  // namespace omp

THRUST_EXT_NAMESPACE_END
