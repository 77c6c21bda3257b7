// What the host processor offers, and which kind of store suits a run.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

// Defining THRUST_EXT_PORTABLE selects the path that every other processor and operating system takes.
#if defined(__x86_64__) && defined(__linux__) && !defined(THRUST_EXT_PORTABLE)
#define THRUST_EXT_X86 1
#include <sys/mman.h>
#include <unistd.h>
#else
#define THRUST_EXT_X86 0
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

inline constexpr size_t line_bytes = 64;
inline constexpr size_t page_bytes = 4096;

struct processor {
  bool has_avx2 = false;
  // Larger outputs do not stay in the cache.
  size_t cache_bytes = SIZE_MAX;
  // On fewer threads than this, prefetched stores beat streaming ones.
  size_t min_streaming_threads = 1;

  // A cache of hundreds of MiB serves many cores, often of other virtual machines. A few get only a share.
  bool holds(size_t bytes, size_t threads) const {
    constexpr size_t mib = size_t{1} << 20;
    const bool is_shared = cache_bytes > 128 * mib && cache_bytes != SIZE_MAX;
    return bytes <= cache_bytes && (!is_shared || bytes <= larger(32 * mib, 8 * mib * threads));
  }
};

__attribute__((noinline)) inline processor detect_processor() {
  processor found;
#if THRUST_EXT_X86
  __builtin_cpu_init();  // A fill may run in a static initialiser, before the compiler's own call.
  found.has_avx2 = __builtin_cpu_supports("avx2");
  found.cache_bytes = size_t{32} << 20;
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

// Asks about one page, in the middle of the run, where no allocator keeps its own records.
inline bool is_untouched([[maybe_unused]] const void* first, [[maybe_unused]] size_t bytes) {
#if THRUST_EXT_X86
  const byte* const middle = static_cast<const byte*>(first) + bytes / 2;
  unsigned char residency = 1;
  return mincore(const_cast<byte*>(middle - address_of(middle) % page_bytes), 1, &residency) == 0 &&
         (residency & 1U) == 0;
#else
  return false;
#endif
}

// Takes the page faults of a run in one system call. If that fails, the stores take them one by one.
inline void fault_in([[maybe_unused]] byte* first, [[maybe_unused]] size_t bytes) {
#if THRUST_EXT_X86 && defined(MADV_POPULATE_WRITE)
  const size_t head = smaller(bytes, bytes_to_boundary(address_of(first), page_bytes));
  madvise(first + head, bytes - head, MADV_POPULATE_WRITE);
#endif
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

// Up to here a run fits the cores' own caches, and a system call would cost more than it can save.
inline constexpr size_t near_cache_bytes_per_thread = size_t{4} << 20;

// Shorter runs share too many of their lines with their neighbours for streaming to pay.
inline constexpr size_t min_streamed_run_bytes = 1024;

// For a run of the output, in a call that moves `other_bytes` too.
inline store_kind choose_stores(const void* first, size_t bytes, size_t threads, size_t other_bytes = 0) {
  const processor& host = this_processor();
  const bool fits_cache = host.holds(bytes + other_bytes, threads);
  if (fits_cache && bytes + other_bytes < near_cache_bytes_per_thread * threads) {
    return store_kind::cached;
  }
  if (is_untouched(first, bytes)) {
    return store_kind::untouched;
  }
  return fits_cache || threads < host.min_streaming_threads ? store_kind::prefetched : store_kind::streamed;
}

// Marks a function that holds vector loops, with all that it calls. AVX2 alone, without FMA, so that
// floating-point results stay those of the program's own flags. Call one only if `runs_vector_code()`.
#if THRUST_EXT_X86
#define THRUST_EXT_VECTOR_CODE __attribute__((target("avx2"), flatten, noinline))
#else
#define THRUST_EXT_VECTOR_CODE __attribute__((flatten, noinline))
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
