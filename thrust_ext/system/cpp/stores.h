// The host's wide word is a cache line. These are the ways to store one.
#pragma once

#include <thrust_ext/system/cpp/store_choice.h>
#include <thrust_ext/system/cpp/vector_code.h>

#include <cstring>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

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
  cpp::unrolled(step, std::make_index_sequence<Count>{});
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
THRUST_EXT_ALWAYS_INLINE void store_line(store_kind kind, byte* to, const byte* from) {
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
  if (kind == store_kind::prefetched) {
    prefetch<true>(address_of(to) + prefetch_distance_bytes);
  }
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

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
