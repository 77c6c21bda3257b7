// What the host processor offers, and which kind of store suits a run.
#pragma once

#include <thrust_ext/system/cpp/host_tuning.h>

// Defining THRUST_EXT_PORTABLE selects the path that every other processor and operating system takes.
#if defined(__x86_64__) && defined(__linux__) && !defined(THRUST_EXT_PORTABLE)
#define THRUST_EXT_X86 1
#include <unistd.h>
#else
#define THRUST_EXT_X86 0
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

struct processor {
  bool has_avx2 = false;
  // Larger outputs do not stay in the cache.
  size_t cache_bytes = SIZE_MAX;
  // On fewer threads than this, prefetched stores beat streaming ones.
  size_t min_streaming_threads = 1;

  bool holds(size_t bytes, size_t threads) const {
    const bool is_shared = cache_bytes > max_unshared_cache_bytes && cache_bytes != SIZE_MAX;
    return bytes <= cache_bytes &&
           (!is_shared || bytes <= larger(min_shared_cache_bytes, shared_cache_bytes_per_thread * threads));
  }
};

__attribute__((noinline)) inline processor detect_processor() {
  processor found;
#if THRUST_EXT_X86
  __builtin_cpu_init();  // A fill may run in a static initialiser, before the compiler's own call.
  found.has_avx2 = __builtin_cpu_supports("avx2");
  found.cache_bytes = min_shared_cache_bytes;
#ifdef _SC_LEVEL3_CACHE_SIZE
  if (const long reported = sysconf(_SC_LEVEL3_CACHE_SIZE); reported > 0) {
    found.cache_bytes = static_cast<size_t>(reported);
  }
#endif
  // These cores stream no faster than they store, so streaming pays only once the memory is saturated.
  if (__builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake") ||
      __builtin_cpu_is("cooperlake")) {
    found.min_streaming_threads = 5;
  }
#endif
  return found;
}

// Not const, so that tests can force each path.
inline processor& this_processor() {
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

// Tries two pages, so that one slow load is not taken for a fault. No allocator keeps its records there.
inline bool is_untouched(const void* first, size_t bytes) {
  return takes_page_fault(static_cast<const byte*>(first) + bytes / 4) &&
         takes_page_fault(static_cast<const byte*>(first) + bytes / 4 * 3);
}

// `untouched` stores are cached ones: the kernel clears a new page through the cache, so they hit there.
enum class store_kind : std::uint8_t { cached, untouched, prefetched, streamed };

constexpr bool leaves_cache(store_kind kind) {
  return kind == store_kind::prefetched || kind == store_kind::streamed;
}

constexpr const char* name_of(store_kind kind) {
  constexpr const char* names[] = {"cached", "untouched", "prefetched", "streamed"};
  return names[static_cast<size_t>(kind)];
}

// For a run of the output, in a call that moves `other_bytes` too.
inline store_kind choose_stores(const void* first, size_t bytes, size_t threads, size_t other_bytes = 0) {
  const processor& host = this_processor();
  if (host.holds(bytes + other_bytes, threads)) {
    return store_kind::cached;
  }
  if (is_untouched(first, bytes)) {
    return store_kind::untouched;
  }
  return threads < host.min_streaming_threads ? store_kind::prefetched : store_kind::streamed;
}

// Marks a function that holds vector loops, with all that it calls. AVX2 alone, without FMA, so that
// floating-point results stay those of the program's own flags. Call one only if `runs_vector_code()`.
#define THRUST_EXT_FLAT_CODE __attribute__((flatten, noinline))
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
    run_as_vector_code(work);
  } else {
    work();
  }
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
