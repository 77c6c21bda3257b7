// The host's wide word is a cache line. These are the ways to store one, and which suits a run.
#pragma once

#include <thrust_ext/detail/operands.h>
#include <thrust_ext/system/host/pages.h>
#include <cstring>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Shorter runs share too many of their lines with their neighbours for streaming to pay.
inline constexpr size_t min_streamed_run_bytes = kib;
// How far ahead of a loop its lines are fetched.
inline constexpr size_t prefetch_distance_bytes = 2 * kib;

// `untouched` stores are cached ones, because the kernel clears a new page through the cache. A contiguous
// range has its pages mapped just ahead of them.
enum class store_kind : std::uint8_t { cached, untouched, streamed };

constexpr const char* name_of(store_kind kind) {
  return kind == store_kind::streamed ? "streamed" : kind == store_kind::untouched ? "untouched" : "cached";
}

// An output that the cache can hold stays there for its reader, even if the inputs do not fit beside it.
template <class Executor>
__attribute__((noinline)) bool suits_streaming(size_t output_bytes) {
  const processor& cpu = this_processor();
  // Asking for the number of threads takes longer than a small call does.
  if (cpu.holds(output_bytes, 1)) {
    return false;
  }
  const size_t threads = Executor::threads();
  return !cpu.holds(output_bytes, threads) && threads >= cpu.min_streaming_threads;
}

// For the first run of an output of `total_bytes`. `first` is not const, or g++ would warn that it may be
// read unset.
template <class Executor>
store_kind choose_stores(void* first, size_t bytes, size_t total_bytes) {
  const bool streams = host::suits_streaming<Executor>(total_bytes);
  const bool maps_ahead = host::suits_mapping_ahead<Executor>(total_bytes);
  // The probe stays in the calling thread's share, so that it takes no page from another thread.
  if ((streams || maps_ahead) &&
      host::is_untouched(first, detail::smaller(bytes, total_bytes / Executor::threads()))) {
    return maps_ahead ? store_kind::untouched : store_kind::cached;
  }
  return streams ? store_kind::streamed : store_kind::cached;
}

// Vector extensions, because <immintrin.h> is slow to compile and these suit any processor.
using half_line __attribute__((vector_size(32), aligned(1), may_alias)) = long long;
using quarter_line __attribute__((vector_size(16), aligned(1), may_alias)) = long long;

template <class Step, size_t... Index>
THRUST_EXT_ALWAYS_INLINE void unrolled(const Step& step, std::index_sequence<Index...> /*indices*/) {
  (step(Index), ...);
}

// Calls `step(0)` to `step(Count - 1)`. At -O2 a loop would stay one, and nvcc passes no pragma on.
template <size_t Count, class Step>
THRUST_EXT_ALWAYS_INLINE void unrolled(const Step& step) {
  host::unrolled(step, std::make_index_sequence<Count>{});
}

THRUST_EXT_ALWAYS_INLINE void copy_line(byte* to, const byte* from) {
  const half_line low = *reinterpret_cast<const half_line*>(from);
  const half_line high = *reinterpret_cast<const half_line*>(from + 32);
  *reinterpret_cast<half_line*>(to) = low;
  *reinterpret_cast<half_line*>(to + 32) = high;
}

// Copies less than twice `MoveBytes` bytes, as two moves that may overlap.
template <size_t MoveBytes = line_bytes / 2>
THRUST_EXT_ALWAYS_INLINE void copy_partial_line(byte* to, const byte* from, size_t bytes) {
  if (bytes >= MoveBytes) {
    std::memcpy(to, from, MoveBytes);
    std::memcpy(to + bytes - MoveBytes, from + bytes - MoveBytes, MoveBytes);
  } else if constexpr (MoveBytes > 1) {
    copy_partial_line<MoveBytes / 2>(to, from, bytes);
  }
}

// The C library's copy, which the compiler would otherwise expand for short sizes.
__attribute__((noinline)) inline void copy_bytes(byte* to, const byte* from, size_t bytes) {
  std::memcpy(to, from, bytes);
}

template <bool ForWriting>
THRUST_EXT_ALWAYS_INLINE void prefetch(size_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the run, where no pointer can.
  __builtin_prefetch(reinterpret_cast<const void*>(address), ForWriting ? 1 : 0);
}

// `to` is aligned to a line.
THRUST_EXT_ALWAYS_INLINE void store_line([[maybe_unused]] store_kind kind, byte* to, const byte* from) {
#if THRUST_EXT_X86
  if (kind == store_kind::streamed) {
    // 16 bytes at a time is as fast as 32, and needs no AVX.
    unrolled<4>([&](size_t quarter) {
      const size_t offset = 16 * quarter;
      using aligned_quarter __attribute__((vector_size(16))) = long long;
      auto* const target = reinterpret_cast<aligned_quarter*>(to + offset);
      const aligned_quarter value = *reinterpret_cast<const quarter_line*>(from + offset);
#ifdef __clang__
      __builtin_nontemporal_store(value, target);
#else
      __builtin_ia32_movntdq(target, value);
#endif
    });
    return;
  }
#endif
  copy_line(to, from);
}

// Streaming stores are weakly ordered: each thread must fence its own before its task ends.
class store_fence {
 public:
  explicit store_fence(store_kind kind) : kind_(kind) {}
  store_fence(const store_fence&) = delete;
  store_fence& operator=(const store_fence&) = delete;

  ~store_fence() {
    if (kind_ == store_kind::streamed) {
#if THRUST_EXT_X86
      __builtin_ia32_sfence();
#endif
    }
  }

 private:
  store_kind kind_;
};

// The processor's own prefetcher starts afresh on each page, and falls behind while results are stored. A zip
// is left to it if the functor may look at only one part.
template <size_t Elements, bool ReadsEveryRun = true, class Operand>
THRUST_EXT_ALWAYS_INLINE void prefetch_input(const Operand& operand) {
  if (!ReadsEveryRun && footprint_of<Operand>.runs > 1) {
    return;
  }
  detail::for_each_run(operand, [](auto each) __attribute__((always_inline)) {
    constexpr size_t element_bytes = sizeof(*each.first);
    for (size_t offset = 0; element_bytes <= line_bytes && offset < Elements * element_bytes;
         offset += line_bytes) {
      const size_t ahead = prefetch_distance_bytes + offset;
      host::prefetch<false>(detail::address_of(each.first) +
                            (each.way == direction::forward ? ahead : -ahead));
    }
  });
}

template <class T, class Operand>
inline constexpr bool points_to = std::is_same_v<Operand, T*> || std::is_same_v<Operand, const T*>;

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
