// What the host processor offers, and which kind of store suits a run.
#pragma once

#include <thrust_ext/system/cpp/host_tuning.h>

// Defining THRUST_EXT_PORTABLE selects the path that every other processor and operating system takes.
#if defined(__x86_64__) && defined(__linux__) && !defined(THRUST_EXT_PORTABLE)
#define THRUST_EXT_X86 1
#else
#define THRUST_EXT_X86 0
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

struct processor {
  bool has_avx2 = false;
  // The size of the last cache. Larger outputs do not stay in it.
  size_t cache_bytes = SIZE_MAX;
  // On fewer threads than this, streaming stores are no faster than others.
  size_t min_streaming_threads = 1;
  // More threads than this have several such caches.
  size_t threads_per_cache = SIZE_MAX / 2;

  bool holds(size_t bytes, size_t threads) const {
    const bool is_shared = cache_bytes > max_unshared_cache_bytes && cache_bytes != SIZE_MAX;
    return (bytes <= cache_bytes || bytes / ceil_div(threads, threads_per_cache) <= cache_bytes) &&
           (!is_shared || bytes <= larger(min_shared_cache_bytes, shared_cache_bytes_per_thread * threads));
  }
};

// The system's headers would tell the cache's size too, but they declare names that a program may use.
inline processor detect_processor() {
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
    found.cache_bytes = min_shared_cache_bytes;
  }
  // A Skylake server core streams no faster than it stores, so streaming pays only once the memory is full.
  if (is_intel && __builtin_cpu_supports("avx512f") && !__builtin_cpu_supports("avx512vbmi")) {
    found.min_streaming_threads = 5;
  }
#endif
  return found;
}

// Not const, so that tests can force each path.
__attribute__((noinline)) inline processor& this_processor() {
  static processor found = detect_processor();
  return found;
}

// Times a load, because a sandbox may kill a process for the system call that would tell.
inline bool takes_page_fault([[maybe_unused]] const byte* address) {
#if THRUST_EXT_X86
  __builtin_prefetch(address);  // This never faults, and leaves a page that is present quick to read.
  const std::uint64_t start = __builtin_ia32_rdtsc();
  asm volatile("lfence; cmpb $0, %0; lfence" : : "m"(*address) : "cc");
  return __builtin_ia32_rdtsc() - start > min_fault_ticks;
#else
  return false;
#endif
}

// Tries three pages, so that a slow load is not taken for a fault. No allocator keeps its records there.
__attribute__((noinline)) inline bool is_untouched(void* first, size_t bytes) {
  size_t quarter = 1;
  while (quarter < 4 && takes_page_fault(static_cast<const byte*>(first) + bytes / 4 * quarter)) {
    ++quarter;
  }
  return quarter == 4;
}

// `untouched` stores are cached ones: the kernel clears a new page through the cache, so they hit there.
enum class store_kind : std::uint8_t { cached, untouched, streamed };

constexpr bool leaves_cache(store_kind kind) {
  return kind == store_kind::streamed;
}

constexpr const char* name_of(store_kind kind) {
  return kind == store_kind::cached ? "cached" : kind == store_kind::untouched ? "untouched" : "streamed";
}

// For one run of an output of `total_bytes`. An output that the cache can hold stays there for its reader,
// even if the inputs do not fit beside it. `first` is not const, or g++ would warn that it may be read unset.
template <class Executor>
store_kind choose_stores(void* first, size_t bytes, size_t total_bytes) {
  const processor& host = this_processor();
  // Asking for the number of threads takes longer than a small call does.
  if (host.holds(total_bytes, 1)) {
    return store_kind::cached;
  }
  const size_t threads = Executor::threads();
  return host.holds(total_bytes, threads) || threads < host.min_streaming_threads ? store_kind::cached
         : is_untouched(first, bytes)                                             ? store_kind::untouched
                                                                                  : store_kind::streamed;
}

// Marks a function that holds vector loops, with all that it calls. AVX2 alone, without FMA, so that
// floating-point results stay those of the program's own flags. Call one only if `runs_vector_code()`.
// In a clone of the function, g++ 12 forgets what `__restrict` said.
#ifdef __clang__
#define THRUST_EXT_FLAT_CODE __attribute__((flatten, noinline))
#else
#define THRUST_EXT_FLAT_CODE __attribute__((flatten, noinline, noclone))
#endif
#if THRUST_EXT_X86
#define THRUST_EXT_VECTOR_CODE THRUST_EXT_FLAT_CODE __attribute__((target("avx2")))
#else
#define THRUST_EXT_VECTOR_CODE THRUST_EXT_FLAT_CODE
#endif

inline bool runs_vector_code() {
  return !THRUST_EXT_X86 || this_processor().has_avx2;
}

template <class Work>
THRUST_EXT_VECTOR_CODE void run_as_vector_code(Work& work) {
  work();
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

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
