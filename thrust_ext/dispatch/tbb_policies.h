// Thrust's policies for TBB.
#pragma once

#include <thrust_ext/dispatch/policies.h>
#include <thrust_ext/system/host/executors/tbb.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

THRUST_EXT_SERVE(tbb::system, thrust::system::tbb::detail::execution_policy);

template <>
struct policy_system<thrust::system::tbb::detail::tag>
    : served_by<tbb::tag_system, thrust::system::tbb::detail::execution_policy> {};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
