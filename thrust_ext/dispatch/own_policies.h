// The policies that opt in.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/system/cpp/execution_policy.h>
#include <thrust_ext/dispatch/overloads.h>

// Including TBB's headers obliges a program to link TBB, so being installed is not reason enough.
#if THRUST_EXT_HAS_TBB || defined(__TBB_parallel_for_H)
#include <thrust_ext/dispatch/own_tbb_policy.h>
#endif
#if THRUST_EXT_HAS_OMP
#include <thrust_ext/dispatch/own_omp_policy.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::overloads {
template <class Derived>
struct cpp_base : thrust::cpp::execution_policy<Derived> {};
}  // namespace detail::overloads

namespace cpp {
THRUST_EXT_GLOBAL_CONSTANT detail::overloads::policy<detail::overloads::cpp_base> par{};
}  // namespace cpp

#if THRUST_EXT_HAS_CUDA
namespace detail::overloads {

template <class Derived>
struct stream_base : thrust::cuda_cub::execute_on_stream_base<Derived> {};

template <class Derived>
struct nosync_stream_base : thrust::cuda_cub::execute_on_stream_nosync_base<Derived> {};

// A policy that holds a stream cannot be a constant, so `par` holds none until `on` is called.
template <template <class> class Base>
struct default_stream_policy : thrust::cuda::execution_policy<default_stream_policy<Base>>,
                               thrust::detail::allocator_aware_execution_policy<Base> {
  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE policy<Base> on(cudaStream_t stream) const { return policy<Base>{}.on(stream); }
};

THRUST_EXT_HOST_DEVICE inline bool must_perform_optional_stream_synchronization(
    const default_stream_policy<nosync_stream_base>& /*policy*/) {
  return false;
}

}  // namespace detail::overloads

namespace cuda {
THRUST_EXT_GLOBAL_CONSTANT detail::overloads::default_stream_policy<detail::overloads::stream_base> par{};
THRUST_EXT_GLOBAL_CONSTANT
detail::overloads::default_stream_policy<detail::overloads::nosync_stream_base> par_nosync{};
}  // namespace cuda
#endif

// `host` and `device` follow Thrust's systems. Where we do not serve one, they are Thrust's own.
#if THRUST_HOST_SYSTEM == THRUST_HOST_SYSTEM_CPP
THRUST_EXT_GLOBAL_CONSTANT decltype(cpp::par) host{};
#elif THRUST_HOST_SYSTEM == THRUST_HOST_SYSTEM_TBB
THRUST_EXT_GLOBAL_CONSTANT decltype(tbb::par) host{};
#elif THRUST_HOST_SYSTEM == THRUST_HOST_SYSTEM_OMP
THRUST_EXT_GLOBAL_CONSTANT decltype(omp::par) host{};
#else
using thrust::host;
#endif

#if THRUST_EXT_HAS_CUDA
THRUST_EXT_GLOBAL_CONSTANT decltype(cuda::par) device{};
#elif THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CPP
THRUST_EXT_GLOBAL_CONSTANT decltype(cpp::par) device{};
#elif THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_TBB
THRUST_EXT_GLOBAL_CONSTANT decltype(tbb::par) device{};
#elif THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_OMP
THRUST_EXT_GLOBAL_CONSTANT decltype(omp::par) device{};
#else
using thrust::device;
#endif

THRUST_EXT_NAMESPACE_END
