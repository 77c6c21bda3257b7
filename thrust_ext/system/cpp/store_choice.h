// Which kind of store suits a run.
#pragma once

#include <thrust_ext/system/cpp/processor.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

#if THRUST_EXT_X86
// Whether a page has never been touched, which makes a read fault. The system call that would tell may get a
// sandboxed process killed, so this times a load. The prefetch before it never faults, and makes a present
// page quick to read.
inline bool is_slow_to_read(const byte* address, std::uint64_t prefetch_ticks) {
  __builtin_prefetch(address);
  const std::uint64_t asked = __builtin_ia32_rdtsc();
  std::uint64_t start = asked;
  while (start - asked < prefetch_ticks) {
    start = __builtin_ia32_rdtsc();
  }
  // In assembly, so that sanitizers see no read of an unset byte. The braces hold AT&T's and Intel's forms.
  asm volatile("lfence; {cmpb $0, %0|cmp %0, 0}; lfence" : : "m"(*address) : "cc");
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
__attribute__((noinline)) store_kind choose_stores(void* first, size_t bytes, size_t total_bytes) {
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
  THRUST_EXT_PER_LIBRARY static size_t& bytes() {
    static thread_local size_t current = 0;
    return current;
  }

  size_t outer_bytes_;
};

// A core that gains nothing by streaming waits for its misses, and has more of them under way if it
// prefetches.
template <class Executor>
bool gains_from_prefetched_stores(size_t bytes) {
  if (bytes <= near_cache_bytes_per_thread) {
    return false;
  }
  const size_t threads = Executor::threads();
  return threads < this_processor().min_streaming_threads && bytes > threads * near_cache_bytes_per_thread;
}

// For an output that is one run.
template <class Executor>
store_kind choose_stores(void* first, size_t bytes) {
  if (!cpp::gains_from_prefetched_stores<Executor>(bytes)) {
    return cpp::choose_stores<Executor>(first, bytes, bytes);
  }
  return is_untouched(first, bytes) ? store_kind::untouched : store_kind::prefetched;
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
