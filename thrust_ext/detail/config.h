// Compiler switches, and every check of CCCL's version.
#pragma once

#include <thrust/detail/config.h>
#include <thrust_ext/detail/served.h>
#include <thrust_ext/version.h>

#if !THRUST_EXT_IS_SERVED
#error \
    "thrust_ext needs C++17 and a CCCL (Thrust) from 2.8 to 3.x; check which comes first on the include path"
#endif

#define THRUST_EXT_ALWAYS_INLINE inline __attribute__((always_inline))
// For code that nearly every file compiles and hardly any run spends time in.
#ifdef __clang__
#define THRUST_EXT_QUICK_TO_COMPILE __attribute__((noinline, optnone)) inline
#else
#define THRUST_EXT_QUICK_TO_COMPILE __attribute__((noinline, optimize("O0"))) inline
#endif
// g++ makes an inline variable or a function's static a unique symbol, and a library that has one can never
// be unloaded. So each variable of ours is weak, and shared by the libraries of a process, or else hidden.
// A shared variable must be constant-initialised. A function's statics are hidden along with it. A
// constant needs no symbol if it is copied to a local one before a function gets it.
#define THRUST_EXT_PER_PROCESS __attribute__((weak, visibility("default")))
#define THRUST_EXT_PER_LIBRARY __attribute__((visibility("hidden")))
#define THRUST_EXT_GLOBAL_CONSTANT _CCCL_GLOBAL_CONSTANT

#ifdef __CUDACC__
#define THRUST_EXT_HOST_DEVICE __host__ __device__
#define THRUST_EXT_HAS_DEVICE_CODE true
#else
#define THRUST_EXT_HOST_DEVICE
#define THRUST_EXT_HAS_DEVICE_CODE false
#endif

// This pass defines the host processor's macros, but refuses its built-in functions.
#if defined(__clang__) && defined(__CUDA__) && defined(__CUDA_ARCH__)
#define THRUST_EXT_CLANG_DEVICE_PASS
#endif

// Lets a host/device template call host-only code, as Thrust's own entry points do.
#ifdef __NVCC__
#define THRUST_EXT_NO_EXEC_CHECK _Pragma("nv_exec_check_disable")
#else
#define THRUST_EXT_NO_EXEC_CHECK
#endif

// Test THRUST_EXT_ON_HOST with a plain `if`: a kernel that nvcc's device pass does not instantiate is
// left out of the binary without an error. A branch that calls a functor needs `if constexpr`, because the
// host pass sees only a stand-in for a `__device__` lambda.
#ifdef __CUDA_ARCH__
#define THRUST_EXT_ON_HOST false
#define THRUST_EXT_UNROLL _Pragma("unroll")
#define THRUST_EXT_NO_UNROLL _Pragma("unroll 1")
#else
#define THRUST_EXT_ON_HOST true
#define THRUST_EXT_UNROLL
#define THRUST_EXT_NO_UNROLL
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define THRUST_EXT_HAS_GRID_CONSTANTS false
#define THRUST_EXT_GRID_CONSTANT
#else
#define THRUST_EXT_HAS_GRID_CONSTANTS true
#define THRUST_EXT_GRID_CONSTANT __grid_constant__
#endif

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA && defined(__CUDACC__)
#define THRUST_EXT_HAS_CUDA 1
#else
#define THRUST_EXT_HAS_CUDA 0
#endif

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_TBB || THRUST_HOST_SYSTEM == THRUST_HOST_SYSTEM_TBB
#define THRUST_EXT_HAS_TBB 1
#else
#define THRUST_EXT_HAS_TBB 0
#endif

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_OMP || THRUST_HOST_SYSTEM == THRUST_HOST_SYSTEM_OMP
#define THRUST_EXT_HAS_OMP 1
#else
#define THRUST_EXT_HAS_OMP 0
#endif

// Whether stock's fills and transforms overlap their start with the kernel before them.
#if THRUST_VERSION >= 300200 && !defined(CCCL_DISABLE_PDL)
#define THRUST_EXT_HAS_DEPENDENT_LAUNCH 1
#else
#define THRUST_EXT_HAS_DEPENDENT_LAUNCH 0
#endif

#define THRUST_EXT_HAS_THRUST_OPERATORS (THRUST_VERSION < 300000)
#define THRUST_EXT_HAS_THRUST_ITERATOR_TRAITS (THRUST_VERSION < 300000)
#define THRUST_EXT_HAS_CUDA_MDSPAN (THRUST_VERSION >= 300000)
#define THRUST_EXT_HAS_CUDA_ITERATORS (THRUST_VERSION >= 300100)
#define THRUST_EXT_HAS_CUDA_ZIP (THRUST_VERSION >= 300200)
#define THRUST_EXT_HAS_THRUST_REVERSE_ITERATOR (THRUST_VERSION < 300200)
#define THRUST_EXT_HAS_DEVICE_ACCESSORS (THRUST_VERSION >= 300100)
#define THRUST_EXT_ALLOW_DEPRECATED_BEGIN _CCCL_SUPPRESS_DEPRECATED_PUSH
#define THRUST_EXT_ALLOW_DEPRECATED_END _CCCL_SUPPRESS_DEPRECATED_POP

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
#define THRUST_EXT_HAS_FAST_MATH true
#define THRUST_EXT_ARITHMETIC with_fast_math
#else
#define THRUST_EXT_HAS_FAST_MATH false
#if defined(__FMA__) || defined(__FMA4__)
#define THRUST_EXT_ARITHMETIC with_fma
#else
#define THRUST_EXT_ARITHMETIC with_plain_math
#endif
#endif

#if defined(__AVX512F__)
#define THRUST_EXT_INSTRUCTION_SET with_avx512
#elif defined(__AVX2__)
#define THRUST_EXT_INSTRUCTION_SET with_avx2
#elif defined(__AVX__)
#define THRUST_EXT_INSTRUCTION_SET with_avx
#elif defined(__SSE3__)
#define THRUST_EXT_INSTRUCTION_SET with_later_sse
#elif defined(__ARM_FEATURE_SVE)
#define THRUST_EXT_INSTRUCTION_SET with_sve
#else
#define THRUST_EXT_INSTRUCTION_SET with_baseline
#endif

// The inline namespaces keep the linker from merging code built for different systems or GPUs.
#define THRUST_EXT_JOIN_TOKENS(a, b, c, d, e) abi_##a##_##b##_##c##_##d##_##e
#define THRUST_EXT_JOIN(a, b, c, d, e) THRUST_EXT_JOIN_TOKENS(a, b, c, d, e)
#define THRUST_EXT_NAMESPACE_BEGIN                                                                     \
  namespace thrust_ext {                                                                               \
  inline namespace THRUST_EXT_JOIN(THRUST_EXT_VERSION_MINOR, THRUST_HOST_SYSTEM, THRUST_DEVICE_SYSTEM, \
                                   THRUST_EXT_HAS_CUDA, THRUST_WRAPPED_NAMESPACE) {                    \
  THRUST_DETAIL_ABI_NS_BEGIN
#define THRUST_EXT_NAMESPACE_END \
  THRUST_DETAIL_ABI_NS_END       \
  }                              \
  }

THRUST_EXT_NAMESPACE_BEGIN

#ifdef THRUST_WRAPPED_NAMESPACE
namespace thrust = THRUST_NS_QUALIFIER;
#endif

namespace detail {

// A kernel's parameters may pass 4 KiB from nvcc 12.1 on, if every architecture is sm_70 or later.
#if defined(__NVCC__) && defined(__CUDA_ARCH_LIST__)
inline constexpr int architectures[] = {__CUDA_ARCH_LIST__};  // In ascending order.
inline constexpr bool has_large_parameters =
    architectures[0] >= 700 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1201;
// From sm_90 on, stock copies the inputs of a functor that proclaims them copyable to shared memory in bulk.
inline constexpr bool stock_fetches_in_bulk = architectures[sizeof(architectures) / sizeof(int) - 1] >= 900;
#else
inline constexpr bool has_large_parameters = true;
inline constexpr bool stock_fetches_in_bulk = false;
#endif

// Whether stock's CUDA kernels use wide words for functors that proclaim their arguments copyable, and for
// `generate` and `tabulate`.
inline constexpr bool stock_widens_proclaimed_functors = THRUST_VERSION >= 300100;
inline constexpr bool stock_widens_generators = THRUST_VERSION >= 300200;

// Whether they do so for a `copy` that converts.
inline constexpr bool stock_widens_copies = THRUST_VERSION >= 300200;

// Whether stock's CUDA search is one kernel that stops early, and not a reduction of each interval.
inline constexpr bool stock_searches_in_one_launch = THRUST_VERSION >= 300300;

// What stock's CUDA searches show their predicate.
inline constexpr bool stock_searches_copies = THRUST_VERSION < 300200;
inline constexpr bool stock_mismatches_copies = THRUST_VERSION == 200800;

// Whether stock's sequential radix sort puts negative ints after the others.
inline constexpr bool stock_missorts_ints = THRUST_VERSION < 300100;

// Whether stock's OpenMP scans are parallel. Those are wrong if the team is smaller than they asked for.
inline constexpr bool stock_scans_in_teams = THRUST_VERSION >= 300200;

// Many of the host's loops are never inlined. This keeps the linker from giving a file the copy that was
// compiled for a newer processor, or with other arithmetic.
inline namespace THRUST_EXT_INSTRUCTION_SET {
inline namespace THRUST_EXT_ARITHMETIC {
namespace host {}
namespace omp {}
namespace tbb {}
}  // namespace THRUST_EXT_ARITHMETIC
}  // namespace THRUST_EXT_INSTRUCTION_SET

}  // namespace detail
THRUST_EXT_NAMESPACE_END
