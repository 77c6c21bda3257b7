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
  // A loop that only reads gains a fifth from them on Intel's servers, and loses as much on AMD's.
  bool gains_from_read_prefetches = false;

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
  found.gains_from_read_prefetches = is_intel;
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

#if THRUST_EXT_X86
// Times a load, because a sandbox may kill a process for the system call that would tell. A prefetch never
// faults, and once it has arrived, a page that is present is quick to read.
inline bool is_slow_to_read(const byte* address, std::uint64_t prefetch_ticks) {
  __builtin_prefetch(address);
  const std::uint64_t asked = __builtin_ia32_rdtsc();
  std::uint64_t start = asked;
  while (start - asked < prefetch_ticks) {
    start = __builtin_ia32_rdtsc();
  }
  asm volatile("lfence; cmpb $0, %0; lfence" : : "m"(*address) : "cc");
  return __builtin_ia32_rdtsc() - start > min_fault_ticks;
}

// Tries three pages, where no allocator keeps its records. Only a slow first one is worth a wait.
__attribute__((noinline)) inline bool is_untouched(void* first, size_t bytes) {
  size_t quarter = 1;
  while (quarter < 4 && is_slow_to_read(static_cast<const byte*>(first) + bytes / 4 * quarter,
                                        quarter == 1 ? 0 : max_prefetch_ticks)) {
    ++quarter;
  }
  return quarter == 4;
}
#else
inline bool is_untouched(void* /*first*/, size_t /*bytes*/) {
  return false;
}
#endif

// `untouched` stores are cached ones: the kernel clears a new page through the cache, so they hit there.
// `prefetched` stores are cached ones too, to lines that are asked for ahead.
enum class store_kind : std::uint8_t { cached, untouched, prefetched, streamed };

constexpr bool leaves_cache(store_kind kind) {
  return kind == store_kind::streamed;
}

constexpr const char* name_of(store_kind kind) {
  return kind == store_kind::streamed ? "streamed" : kind == store_kind::untouched ? "untouched" : "cached";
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

// While this lives, the thread's maps write parts of one output, and it is the whole that must fit the cache.
class enclosing_output {
 public:
  explicit enclosing_output(size_t whole_bytes) : outer_bytes_(bytes()) { bytes() = whole_bytes; }
  enclosing_output(const enclosing_output&) = delete;
  enclosing_output& operator=(const enclosing_output&) = delete;
  ~enclosing_output() { bytes() = outer_bytes_; }

  static size_t or_else(size_t own_bytes) { return larger(own_bytes, bytes()); }

 private:
  static size_t& bytes() {
    static thread_local size_t current = 0;
    return current;
  }

  size_t outer_bytes_;
};

// For an output that is one run. A lone core that gains nothing by streaming waits for its misses, and has
// more of them under way if it prefetches.
template <class Executor>
store_kind choose_stores(void* first, size_t bytes) {
  if (Executor::is_parallel || bytes <= near_cache_bytes_per_thread ||
      this_processor().min_streaming_threads == 1) {
    return cpp::choose_stores<Executor>(first, bytes, bytes);
  }
  return is_untouched(first, bytes) ? store_kind::untouched : store_kind::prefetched;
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
