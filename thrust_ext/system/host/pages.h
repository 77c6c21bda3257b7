// Pages that have never been touched. A fault on each takes several times as long as writing it.
#pragma once

#include <thrust_ext/system/host/processor.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// A prefetch can take this long, if it walks a virtual machine's page tables and they are in no cache.
inline constexpr std::uint64_t max_prefetch_ticks = 10000;
// Pages are mapped this many bytes at a time, so that they are still in the cache when they are written.
inline constexpr size_t mapped_ahead_bytes = 128 * kib;
// What one page table maps. Threads that share a table would queue for its lock.
inline constexpr size_t min_mapped_share_bytes = 2 * mib;
// From this size on, the C library maps every allocation anew.
inline constexpr size_t min_fresh_buffer_bytes = 32 * mib;

// Linux's numbers for MADV_HUGEPAGE and MADV_POPULATE_WRITE.
enum class page_advice : std::uint8_t { use_huge_pages = 14, map_for_writing = 23 };

#if THRUST_EXT_X86
// The system's headers for these declare names that a program may use.
extern "C" int thrust_ext_madvise(void* first, size_t bytes, int advice) noexcept asm("madvise");
extern "C" int* thrust_ext_errno() noexcept asm("__errno_location");

// Covers the pages that start within the range. Returns whether the kernel took the advice.
inline bool advise(void* first, size_t bytes, page_advice advice) {
  const size_t head = smaller(bytes, bytes_to_boundary(address_of(first), page_bytes));
  const int programs_errno = *thrust_ext_errno();
  const bool is_taken = head == bytes || thrust_ext_madvise(static_cast<byte*>(first) + head, bytes - head,
                                                            static_cast<int>(advice)) == 0;
  *thrust_ext_errno() = programs_errno;
  return is_taken;
}

// Whether writing a byte faults. The system call that would tell may get a sandboxed process killed, so this
// times a store of the byte's own value. A load would map the shared page of zeros, and so forfeit a huge
// page. The prefetch never faults, and makes a present page quick to reach.
inline bool is_slow_to_write(byte* address, std::uint64_t prefetch_ticks) {
  __builtin_prefetch(address);
  const std::uint64_t asked = __builtin_ia32_rdtsc();
  std::uint64_t start = asked;
  while (start - asked < prefetch_ticks) {
    start = __builtin_ia32_rdtsc();
  }
  // In assembly, so that sanitizers see no read of an unset byte. The braces hold AT&T's and Intel's forms.
  asm volatile("lfence; {orb %1, %0|or %0, %1}; lfence" : "+m"(*address) : "q"(byte{0}) : "cc");
  return __builtin_ia32_rdtsc() - start >= this_processor().min_fault_ticks;
}

// Tries three pages of an output, where no allocator keeps its records. Only a slow first one is worth a
// wait.
__attribute__((noinline)) inline bool is_untouched(void* first, size_t bytes) {
  size_t quarter = 1;
  while (quarter < 4 && is_slow_to_write(static_cast<byte*>(first) + bytes / 4 * quarter,
                                         quarter == 1 ? 0 : max_prefetch_ticks)) {
    ++quarter;
  }
  return quarter == 4;
}
#else
inline bool advise(void* /*first*/, size_t /*bytes*/, page_advice /*advice*/) {
  return false;
}

inline bool is_untouched(void* /*first*/, size_t /*bytes*/) {
  return false;
}
#endif

template <class Executor>
bool suits_mapping_ahead(size_t output_bytes) {
  return THRUST_EXT_X86 && output_bytes >= min_mapped_share_bytes &&
         output_bytes / min_mapped_share_bytes >= Executor::threads();
}

// Calls `write(begin, end)` for each step of `out[begin, end)`. With `maps_ahead`, one system call first maps
// the pages that the step's stores would fault in. Without it, or once it is refused, the rest is one step.
template <class T, class Write>
THRUST_EXT_ALWAYS_INLINE void write_in_steps(bool maps_ahead, T* out, size_t begin, size_t end,
                                             const Write& write) {
  while (begin != end) {
    const size_t step = detail::smaller(end - begin, detail::ceil_div(mapped_ahead_bytes, sizeof(T)));
    const bool is_mapped =
        maps_ahead && host::advise(out + begin, step * sizeof(T), page_advice::map_for_writing);
    const size_t next = is_mapped ? begin + step : end;
    write(begin, next);
    begin = next;
  }
}

// A large buffer is fresh from the system, and faults on its small pages would take longer than a sort. This
// is only a hint, so its failure does not matter.
inline void ask_for_huge_pages(byte* first, size_t bytes) {
  if (bytes >= min_fresh_buffer_bytes) {
    host::advise(first, bytes - page_bytes, page_advice::use_huge_pages);
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
