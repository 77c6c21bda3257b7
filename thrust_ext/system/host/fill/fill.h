// Fills a contiguous range on the host.
#pragma once

#include <thrust_ext/detail/pattern.h>
#include <thrust_ext/system/host/executors/serial.h>
#include <thrust_ext/system/host/float_mode.h>
#include <thrust_ext/system/host/stores.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Up to here, choosing stores and making a pattern cost more than they save.
constexpr size_t max_short_fill_bytes(size_t element_bytes) {
  const bool copies_in_vectors = element_bytes % 4 == 0 && element_bytes > line_bytes;
  return larger(copies_in_vectors ? 8 * kib : kib, 16 * element_bytes);
}

// Up to here the drop-in fills with stock's own loop on one thread. Where that loop has wide vectors, or
// copies whole lines, only new pages and streaming gain.
constexpr size_t max_inline_fill_bytes(size_t element_bytes) {
  return (stock_has_wide_vectors || element_bytes >= line_bytes) &&
                 (element_bytes <= 2 || element_bytes % 4 == 0)
             ? min_mapped_share_bytes - 1
             : 2 * max_short_fill_bytes(element_bytes);
}

// Up to here a fill of one repeated byte goes straight to memset.
inline constexpr size_t max_direct_memset_bytes = 128 * kib;
// Less than this takes about as long as handing it to another thread.
inline constexpr size_t fill_task_bytes = 128 * kib;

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
    host::unrolled<cycle_lines>(
        [&](size_t line) { host::copy_line(cycle + line * line_bytes, next_line()); });
    for (; offset + sizeof(cycle) <= bytes; offset += sizeof(cycle)) {
      host::unrolled<cycle_lines>([&](size_t line) {
        host::store_line(Kind, out + offset + line * line_bytes, cycle + line * line_bytes);
      });
    }
  }
  for (; offset < bytes; offset += line_bytes) {
    host::store_line(Kind, out + offset, next_line());
  }
}

// Writes bytes [begin, end) of the run whose first element is at `first`. It takes the way to copy an edge,
// and the way to run the loop of cached stores.
template <size_t Period, class CopyEdge, class Run>
THRUST_EXT_ALWAYS_INLINE void fill_run(store_kind kind, byte* first, size_t begin, size_t end,
                                       const line_pattern<Period>& value, CopyEdge copy_edge, Run run) {
  const run_split split =
      split_run(end - begin, bytes_to_boundary(address_of(first + begin), line_bytes), line_bytes);
  const size_t body = begin + split.head;
  const size_t tail = body + split.body;
  copy_edge(first + begin, value.bytes() + begin % Period, split.head);
  if (kind == store_kind::streamed) {
    host::fill_lines<store_kind::streamed>(first + body, split.body, value, body % Period);
  } else {
    run([=, &value] {
      host::fill_lines<store_kind::cached>(first + body, split.body, value, body % Period);
    });
  }
  copy_edge(first + tail, value.bytes() + tail % Period, split.tail);
}

// For short runs, within vector code: everything is inline.
template <size_t Period>
THRUST_EXT_ALWAYS_INLINE void fill_row(store_kind kind, byte* first, size_t bytes,
                                       const line_pattern<Period>& value) {
  host::fill_run(
      kind, first, 0, bytes, value, [](auto... edge) { host::copy_partial_line(edge...); },
      [](auto loop) { loop(); });
}

// For long runs. Nearly every file has this one, so it is kept quick to compile.
template <size_t Period>
THRUST_EXT_FLAT_CODE THRUST_EXT_VECTORISED void fill_part(store_kind kind, byte* first, size_t begin,
                                                          size_t end, const line_pattern<Period>& value) {
  const store_fence fence(kind);
  host::fill_run(kind, first, begin, end, value, copy_bytes, [](auto loop) { host::run_vectorized(loop); });
}

template <class Executor, size_t Period>
const char* fill_bytes(byte* first, size_t bytes, const line_pattern<Period>& value) {
  const store_kind kind = host::choose_stores<Executor>(first, bytes, bytes);
  // In the cache, the C library's memset has stores that the compiler does not emit. On new pages they are
  // slower.
  const bool uses_memset = kind == store_kind::cached && detail::repeats_one_byte(value);
  const auto fill = [=, &value](size_t begin, size_t end) {
    if (uses_memset) {
      std::memset(first + begin, value.bytes()[0], end - begin);
    } else {
      host::write_in_steps(kind == store_kind::untouched, first, begin, end,
                           [&](size_t from, size_t to) { host::fill_part(kind, first, from, to, value); });
    }
  };
  Executor::split(bytes, fill_task_bytes, fill,
                  kind == store_kind::streamed ? placement::free : placement::as_stock);
  return uses_memset ? "memset" : name_of(kind);
}

template <class T>
THRUST_EXT_ALWAYS_INLINE void fill_short(T* out, size_t count, const T& element) {
  if constexpr (sizeof(T) < 16 && 16 % sizeof(T) == 0) {
    if (const size_t bytes = count * sizeof(T); bytes >= 16) {
      const auto word = detail::make_pattern<0>(element);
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
      host::unrolled<sizeof(T)>([&](size_t dword) {
        std::memcpy(reinterpret_cast<byte*>(out + i) + 4 * dword, &dwords[dword % (sizeof(T) / 4)], 4);
      });
    }
  }
  for (; i < count; ++i) {
    out[i] = element;
  }
}

template <class Executor, class T>
__attribute__((noinline)) const char* fill_patterned(T* out, size_t count, const T& element) {
  return host::fill_bytes<Executor>(reinterpret_cast<byte*>(out), count * sizeof(T),
                                    detail::make_pattern<line_bytes>(element));
}

// If the value is a literal zero, the compiler turns stock's loop into a memset. To keep up with that, a
// short fill of one repeated byte goes straight to memset.
template <class Executor, class T>
__attribute__((noinline)) const char* fill_long(T* out, size_t count, T element) {
  const byte* const bytes = &reinterpret_cast<const byte&>(element);
  if (count <= max_direct_memset_bytes / sizeof(T) && std::memcmp(bytes, bytes + 1, sizeof(T) - 1) == 0) {
    std::memset(static_cast<void*>(out), bytes[0], count * sizeof(T));
    return "memset";
  }
  return host::fill_patterned<Executor>(out, count, element);
}

template <class Executor, class T>
struct fills {
  static constexpr size_t element_bytes = sizeof(T);
  // On one thread, the compiler fits stock's loop to a short fill.
  static constexpr verdict gain =
      detail::take(Executor::is_parallel ? 1 : max_inline_fill_bytes(sizeof(T)) / sizeof(T) + 1);

  // Stock's threads each convert the value, in their own floating-point state.
  template <class Value>
  static reason why_not_now(size_t /*count*/, T* /*out*/, const Value& /*value*/) {
    constexpr bool rounds =
        !std::is_same_v<T, Value> && (std::is_floating_point_v<T> || std::is_floating_point_v<Value>);
    return detail::unless(!Executor::is_parallel || !rounds || host::has_default_float_state(),
                          reason::rounding);
  }

  template <class Policy, class Value>
  THRUST_EXT_ALWAYS_INLINE static const char* run(Policy& /*policy*/, std::ptrdiff_t /*found*/, size_t count,
                                                  T* out, const Value& value) {
    if (!Executor::is_parallel || count > max_short_fill_bytes(sizeof(T)) / sizeof(T)) {
      return host::fill_long<Executor>(out, count, static_cast<T>(value));
    }
    // Seeing a small array here, the compiler would warn of stores that only a longer one reaches.
    asm("" : "+r"(out));
    host::fill_short(out, count, static_cast<T>(value));
    return "short";
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
