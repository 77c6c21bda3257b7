// The systems that this translation unit can serve.
#pragma once

#include <thrust_ext/dispatch/stock_policy.h>
#include <thrust_ext/system/cpp/sequential.h>

#ifdef _OPENMP
#include <thrust_ext/system/omp/team.h>
#endif
#if THRUST_EXT_HAS_TBB
#include <thrust_ext/dispatch/tbb_policies.h>
#endif
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/dispatch/scratch.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

THRUST_EXT_SERVE(cpp::seq_system, thrust::system::detail::sequential::execution_policy);
THRUST_EXT_SERVE(cpp::system, thrust::system::cpp::detail::execution_policy);
#ifdef _OPENMP
THRUST_EXT_SERVE(omp::system, thrust::system::omp::detail::execution_policy);
#endif

}  // namespace detail
THRUST_EXT_NAMESPACE_END
