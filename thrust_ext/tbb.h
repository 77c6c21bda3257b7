// thrust_ext::tbb::par. Include it, and link TBB, to use that policy when neither of Thrust's systems is TBB.
//
//   thrust::fill(thrust_ext::tbb::par, v.begin(), v.end(), 7);
#pragma once

#include <thrust/system/tbb/execution_policy.h>
#include <thrust_ext/system/opt_in.h>
#include <thrust_ext/system/tbb/system.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace overloads {
template <class Derived>
struct tbb_base : thrust::tbb::execution_policy<Derived> {};
}  // namespace overloads

template <>
struct base_system<overloads::tbb_base> : served_by<tbb::system> {};

}  // namespace detail

namespace tbb {
THRUST_EXT_GLOBAL_CONSTANT detail::overloads::policy<detail::overloads::tbb_base> par{};
}  // namespace tbb

THRUST_EXT_NAMESPACE_END
