// Fills a contiguous range on the host.
#pragma once

#include <thrust_ext/detail/pattern.h>
#include <thrust_ext/detail/split.h>
#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cpp/sequential.h>
#include <thrust_ext/system/cpp/stores.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

template <size_t Period>
using line_pattern = pattern<Period, line_bytes>;

template <store_kind Kind, size_t Period>
THRUST_EXT_ALWAYS_INLINE void fill_lines(byte* out, size_t bytes, const line_pattern<Period>& value,
                                         size_t phase) {
  constexpr size_t step = line_bytes % Period;
  const auto next_line = [&] {
    const byte* const line = value.bytes() + phase;
    phase = phase < Period - step ? phase + step : phase - (Period - step);
    return line;
  };
  size_t offset = 0;
  // A short cycle of lines stays in registers, as a copy that the stores cannot alias.
  if constexpr (constexpr size_t cycle_lines = Period / alignment_of(Period, line_bytes); cycle_lines <= 3) {
    byte cycle[cycle_lines * line_bytes];
    unrolled<cycle_lines>([&](size_t line) { copy_line(cycle + line * line_bytes, next_line()); });
    for (; offset + sizeof(cycle) <= bytes; offset += sizeof(cycle)) {
      unrolled<cycle_lines>([&](size_t line) {
        store_line(Kind, out + offset + line * line_bytes, cycle + line * line_bytes);
      });
    }
  }
  for (; offset < bytes; offset += line_bytes) {
    store_line(Kind, out + offset, next_line());
  }
}

// Writes bytes [begin, end) of the run whose first element is at `first`.
template <size_t Period>
THRUST_EXT_ALWAYS_INLINE void fill_run(store_kind kind, byte* first, size_t begin, size_t end,
                                       const line_pattern<Period>& value) {
  const run_split split =
      split_run(end - begin, bytes_to_boundary(address_of(first + begin), line_bytes), line_bytes);
  const size_t body = begin + split.head;
  const size_t tail = body + split.body;
  copy_partial_line(first + begin, value.bytes() + begin % Period, split.head);
  if (kind == store_kind::prefetched) {
    fill_lines<store_kind::prefetched>(first + body, split.body, value, body % Period);
  } else if (kind == store_kind::streamed) {
    fill_lines<store_kind::streamed>(first + body, split.body, value, body % Period);
  } else {
    fill_lines<store_kind::cached>(first + body, split.body, value, body % Period);
  }
  copy_partial_line(first + tail, value.bytes() + tail % Period, split.tail);
}

// Untouched pages are faulted in a piece at a time, to be filled while they are still in the cache.
inline constexpr size_t fault_piece_bytes = size_t{256} << 10;

template <size_t Period>
__attribute__((noinline)) void fill_part(store_kind kind, byte* first, size_t begin, size_t end,
                                         const line_pattern<Period>& value) {
  const store_fence fence(kind);
  while (begin < end) {
    size_t piece_end = end;
    if (kind == store_kind::untouched) {
      piece_end =
          smaller(end, round_up(address_of(first + begin) + 1, fault_piece_bytes) - address_of(first));
      fault_in(first + begin, piece_end - begin);
    }
    run_vectorized([&] { fill_run(kind, first, begin, piece_end, value); });
    begin = piece_end;
  }
}

template <class Threads, size_t Period>
void fill_bytes(const char* algorithm, byte* first, size_t bytes, const line_pattern<Period>& value) {
  const size_t threads = Threads::count(bytes);
  const store_kind kind = choose_stores(first, bytes, threads);
  // In the cache, the C library's memset has stores that the compiler does not emit.
  const bool use_memset =
      this_processor().holds(bytes, threads) && kind != store_kind::untouched && repeats_one_byte(value);
  trace(algorithm, Threads::name, bytes, use_memset ? "memset" : name_of(kind));
  Threads::split_evenly(address_of(first), bytes, kind != store_kind::untouched,
                        [&](size_t begin, size_t end) {
                          if (use_memset) {
                            std::memset(first + begin, value.bytes()[0], end - begin);
                          } else {
                            fill_part(kind, first, begin, end, value);
                          }
                        });
}

// Up to here, choosing stores and making a pattern cost more than they save.
template <class T>
inline constexpr size_t max_short_bytes = sizeof(T) == 1 ? size_t{64} << 10
                                          : sizeof(T) % 4 == 0 && sizeof(T) > 64
                                              ? larger(8192, 16 * sizeof(T))
                                              : larger(1024, 16 * sizeof(T));

template <class T>
THRUST_EXT_ALWAYS_INLINE void fill_short(T* out, size_t count, const T& element) {
  if constexpr (sizeof(T) < 16 && 16 % sizeof(T) == 0) {
    if (const size_t bytes = count * sizeof(T); bytes >= 16) {
      const auto word = make_pattern<0>(element);
      byte* const first = reinterpret_cast<byte*>(out);
      if (sizeof(T) == 1 && bytes > line_bytes) {
        std::memset(first, word.bytes()[0], bytes);
        return;
      }
      // Pairs of words, the last pair placed back from the end, so the loop needs no remainder.
      for (size_t offset = 0; offset + 32 < bytes; offset += 32) {
        std::memcpy(first + offset, &word, 16);
        std::memcpy(first + offset + 16, &word, 16);
      }
      std::memcpy(first + (bytes < 32 ? 0 : bytes - 32), &word, 16);
      std::memcpy(first + bytes - 16, &word, 16);
      return;
    }
  }
  size_t i = 0;
  if constexpr (sizeof(T) % 4 == 0 && sizeof(T) < line_bytes) {
    // Four such elements are whole vectors, which the compiler sees even at -O2.
    std::uint32_t dwords[sizeof(T) / 4];
    std::memcpy(dwords, __builtin_addressof(element), sizeof(T));
    for (; i + 4 <= count; i += 4) {
      unrolled<sizeof(T)>([&](size_t dword) {
        std::memcpy(reinterpret_cast<byte*>(out + i) + 4 * dword, &dwords[dword % (sizeof(T) / 4)], 4);
      });
    }
  }
  for (; i < count; ++i) {
    out[i] = element;
  }
}

template <class Threads, class T>
__attribute__((noinline)) void fill_long(const char* algorithm, T* out, size_t count, const T& element) {
  fill_bytes<Threads>(algorithm, reinterpret_cast<byte*>(out), count * sizeof(T),
                      make_pattern<line_bytes>(element));
}

template <class Threads, class Policy, class T, class Value>
THRUST_EXT_ALWAYS_INLINE void fill_on(host_system<Threads> /*system*/, const char* algorithm,
                                      Policy& /*policy*/, T* out, size_t count, const Value& value) {
  if (count > max_short_bytes<T> / sizeof(T)) {
    fill_long<Threads>(algorithm, out, count, static_cast<T>(value));
  } else {
    trace(algorithm, Threads::name, count * sizeof(T), "short");
    fill_short(out, count, static_cast<T>(value));
  }
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
