// Included ahead of every source file. When drop_in/include comes before CCCL on the include path, its
// headers load the overloads on demand and this one loads nothing. Otherwise it loads them all now.
#ifndef THRUST_EXT_DROP_IN_ACTIVATE_H
#define THRUST_EXT_DROP_IN_ACTIVATE_H

// Thrust has not named its systems yet, so THRUST_DEVICE_SYSTEM cannot be compared with them.
#define THRUST_EXT_IS_CUDA_THRUST_DEVICE_SYSTEM_CUDA 1
#define THRUST_EXT_IS_CUDA_1 1
#define THRUST_EXT_IS_CUDA_TOKEN(system) THRUST_EXT_IS_CUDA_##system
#define THRUST_EXT_IS_CUDA(system) THRUST_EXT_IS_CUDA_TOKEN(system)
#define THRUST_EXT_IS_CUDA_THRUST_DEVICE_SYSTEM_CPP 0
#define THRUST_EXT_IS_CUDA_THRUST_DEVICE_SYSTEM_OMP 0
#define THRUST_EXT_IS_CUDA_THRUST_DEVICE_SYSTEM_TBB 0

// Loading Thrust now would break a C++ file that selects its own system, or that belongs to a CUDA target
// and has no CUDA headers. Such a file is only ever served on demand.
#if defined(__CUDACC__)
#define THRUST_EXT_PROBING_INCLUDE_ORDER
#elif defined(THRUST_DEVICE_SYSTEM)
#if !THRUST_EXT_IS_CUDA(THRUST_DEVICE_SYSTEM) || __has_include(<cuda_runtime_api.h>)
#define THRUST_EXT_PROBING_INCLUDE_ORDER
#endif
#endif

#ifdef THRUST_EXT_PROBING_INCLUDE_ORDER
#include <thrust/fill.h>
#undef THRUST_EXT_PROBING_INCLUDE_ORDER
#ifndef THRUST_EXT_SHADOWS_COME_FIRST
#include <thrust_ext/drop_in/notice.h>
#if THRUST_EXT_IS_SERVED
#include <thrust_ext/algorithm/all.h>
#include <thrust_ext/drop_in/route.h>
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/dispatch/cuda/vectors.h>
#endif
#endif
#endif
#endif

#endif
