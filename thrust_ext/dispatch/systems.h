// The systems that this translation unit can serve.
#pragma once

#include <thrust_ext/dispatch/policies.h>
#include <thrust_ext/system/host/executors/serial.h>

#ifdef _OPENMP
#include <thrust_ext/system/host/executors/omp.h>
#endif
#if THRUST_EXT_HAS_TBB
#include <thrust_ext/dispatch/tbb_policies.h>
#endif
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/dispatch/cuda_policies.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

THRUST_EXT_SERVE(host::seq_system, thrust::system::detail::sequential::execution_policy);
THRUST_EXT_SERVE(host::system, thrust::system::cpp::detail::execution_policy);
#ifdef _OPENMP
THRUST_EXT_SERVE(omp::system, thrust::system::omp::detail::execution_policy);
#endif

inline bool is_worker_thread() {
  bool is_worker = false;
#ifdef _OPENMP
  is_worker |= omp_get_thread_num() > 0;
#endif
#if THRUST_EXT_HAS_TBB
  is_worker |= ::tbb::this_task_arena::current_thread_index() > 0;
#endif
  return is_worker;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
