// What the host processor offers, and how a loop is compiled for wider vectors than the program's flags
// allow.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

// Defining THRUST_EXT_PORTABLE selects the path that every other processor and operating system takes.
#if defined(__x86_64__) && defined(__SSE2__) && defined(__linux__) && !defined(THRUST_EXT_PORTABLE) && \
    !defined(THRUST_EXT_CLANG_DEVICE_PASS)
#define THRUST_EXT_X86 1
#else
#define THRUST_EXT_X86 0
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

inline constexpr size_t kib = 1024;
inline constexpr size_t mib = 1024 * kib;
inline constexpr size_t line_bytes = 64;
inline constexpr size_t page_bytes = 4 * kib;

// With these flags stock's own loops can have vectors as wide as ours, and nothing to set up.
#ifdef __AVX2__
inline constexpr bool stock_has_wide_vectors = true;
#else
inline constexpr bool stock_has_wide_vectors = false;
#endif

// With -Os, the compiler calls each small function of a map's loop in place of inlining it.
#ifdef __OPTIMIZE_SIZE__
inline constexpr bool is_optimised_for_size = true;
#else
inline constexpr bool is_optimised_for_size = false;
#endif

// About what a core's own caches hold.
inline constexpr size_t near_cache_bytes_per_thread = 4 * mib;
// For a processor that does not tell the size of its last cache.
inline constexpr size_t usual_cache_bytes = 32 * mib;
// A buffer that fits this is on the stack.
inline constexpr size_t max_stack_buffer_bytes = 2 * kib;

struct processor {
  bool has_avx2 = false;
  // The size of the last cache. Larger outputs do not stay in it.
  size_t cache_bytes = SIZE_MAX;
  // On fewer threads than this, streaming stores are no faster than others.
  size_t min_streaming_threads = 1;
  // More threads than this have several such caches.
  size_t threads_per_cache = SIZE_MAX / 2;
  // A store that takes this long, in ticks of the time-stamp counter, has taken a page fault.
  std::uint64_t min_fault_ticks = 1200;

  bool holds(size_t bytes, size_t threads) const {
    return bytes <= cache_bytes || bytes / ceil_div(threads, threads_per_cache) <= cache_bytes;
  }
};

// The system's headers would tell the cache's size too, but they declare names that a program may use.
THRUST_EXT_QUICK_TO_COMPILE processor detect_processor() {
  processor found;
#if THRUST_EXT_X86
  __builtin_cpu_init();  // A fill may run in a static initialiser, before the compiler's own call.
  found.has_avx2 = __builtin_cpu_supports("avx2");
  const bool is_intel = __builtin_cpu_is("intel");
  // Intel and AMD describe their fourth cache, which is of level 3, alike but in different leaves.
  unsigned kind = is_intel ? 4 : 0x8000001DU;
  unsigned geometry = 0;
  unsigned sets = 3;
  asm("cpuid" : "+a"(kind), "=b"(geometry), "+c"(sets) : : "edx");
  if ((kind & 0xFFU) == (3U << 5U | 3U)) {
    found.cache_bytes =
        size_t{sets + 1} * ((geometry >> 22U) + 1) * ((geometry >> 12U & 0x3FFU) + 1) * line_bytes;
    found.threads_per_cache = (kind >> 14U & 0xFFFU) + 1;
  } else {
    found.cache_bytes = usual_cache_bytes;
  }
  // A Skylake server core streams no faster than it stores, so streaming pays only once the memory is full.
  if (is_intel && __builtin_cpu_supports("avx512f") && !__builtin_cpu_supports("avx512vbmi")) {
    found.min_streaming_threads = 5;
  }
#endif
  return found;
}

// Not const, so that tests can force each path.
THRUST_EXT_PER_LIBRARY __attribute__((noinline)) inline processor& this_processor() {
  static processor found = detect_processor();
  return found;
}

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
    host::run_as_vector_code(work);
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
    host::run_vectorized(work);
  } else {
    host::run_flat(work);
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
