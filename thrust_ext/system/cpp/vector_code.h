// Compiles a loop for wider vectors than the program's flags allow.
#pragma once

#include <thrust_ext/system/cpp/processor.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

// Marks a function into which all that it calls is inlined. It must not be cloned, because g++ 12 drops
// `__restrict` in a clone.
#ifdef __clang__
#define THRUST_EXT_FLAT_CODE __attribute__((flatten, noinline))
#else
#define THRUST_EXT_FLAT_CODE __attribute__((flatten, noinline, noclone))
#endif

// Our loops are slower than stock's unless they are vectorised, which -O1 and -Os leave out.
#if defined(__OPTIMIZE__) && !defined(__clang__)
#define THRUST_EXT_VECTORISED __attribute__((optimize("O2", "tree-vectorize")))
#else
#define THRUST_EXT_VECTORISED
#endif

// Marks a function that holds vector loops of a known functor. Call one only if `runs_vector_code()`. It gets
// AVX2 without FMA, so that floating-point results stay those of the program's own flags.
#if THRUST_EXT_X86
#define THRUST_EXT_VECTOR_CODE THRUST_EXT_FLAT_CODE THRUST_EXT_VECTORISED __attribute__((target("avx2")))
#else
#define THRUST_EXT_VECTOR_CODE THRUST_EXT_FLAT_CODE THRUST_EXT_VECTORISED
#endif

// Ends such a function. Below -O2, g++ 13 leaves the upper halves of the registers dirty, which slows all
// later code on Intel's processors.
#if THRUST_EXT_X86
#define THRUST_EXT_END_VECTOR_CODE() __builtin_ia32_vzeroupper()
#else
#define THRUST_EXT_END_VECTOR_CODE() static_cast<void>(0)
#endif

inline bool runs_vector_code() {
  return !THRUST_EXT_X86 || this_processor().has_avx2;
}

template <class Work>
THRUST_EXT_VECTOR_CODE void run_as_vector_code(Work& work) {
  work();
  THRUST_EXT_END_VECTOR_CODE();
}

// Runs `work`, compiled for the widest vectors that the processor has.
template <class Work>
void run_vectorized(Work work) {
  if (runs_vector_code()) {
    cpp::run_as_vector_code(work);
  } else {
    work();
  }
}

template <class Work>
THRUST_EXT_FLAT_CODE void run_flat(Work work) {
  work();
}

// Runs a loop in a function of its own. Only a known functor may get other instructions than the program's.
template <bool IsKnown, class Work>
THRUST_EXT_ALWAYS_INLINE void run_loop(const Work& work) {
  if constexpr (IsKnown) {
    cpp::run_vectorized(work);
  } else {
    cpp::run_flat(work);
  }
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
