// The loops of a host map.
#pragma once

#include <thrust_ext/detail/outputs.h>
#include <thrust_ext/detail/split.h>
#include <thrust_ext/system/cpp/stores.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

// A group is the fewest elements that make whole lines.
template <class T>
inline constexpr size_t group_elements = line_bytes / alignment_of(sizeof(T), line_bytes);

// A loop's counter, which is added to `total` even if the functor throws.
struct tally {
  size_t& total;
  size_t count = 0;

  ~tally() { total += count; }
};

// Stock's own loop. The operands step as its iterators do, so that the compiler sees what it sees there.
template <class Out, class Op, class... In>
THRUST_EXT_ALWAYS_INLINE void map_elements(Out out, size_t count, size_t& done, Op& op, In... in) {
  for (tally at{done}; at.count != count; ++at.count, (static_cast<void>(++in), ...)) {
    if constexpr (std::is_same_v<Out, no_output>) {
      static_cast<void>(detail::call(op, *in...));
    } else if constexpr (is_nested<Out>) {
      detail::assign_result(*out, op, *in...);
      ++out;
    } else {
      detail::assign_result(out[at.count], op, *in...);
    }
  }
}

// The position of the input that is the output itself, which `__restrict` lets a loop read only through the
// same pointer.
enum class in_place : std::uint8_t { none = UINT8_MAX };

template <bool IsOutput, class T, class Operand>
THRUST_EXT_ALWAYS_INLINE Operand through([[maybe_unused]] T* out, [[maybe_unused]] const Operand& operand) {
  if constexpr (IsOutput) {
    return out;
  } else {
    return operand;
  }
}

// At -O2 the compiler vectorises a loop only if it needs neither a check for aliasing nor a remainder.
// Inlining this would lose the `__restrict`.
template <in_place Place, class T, class Op, size_t... Input, class... In>
THRUST_EXT_VECTOR_CODE void map_groups(T* __restrict out, size_t groups, size_t& done, Op op,
                                       std::index_sequence<Input...> /*inputs*/, In... in) {
  cpp::map_elements(out, groups * group_elements<T>, done, op,
                    cpp::through<in_place{Input} == Place>(out, in)...);
}

// Results on their way to the output. If the functor throws, those before it are stored, as on stock.
template <class T>
struct result_buffer {
  static constexpr size_t capacity =
      detail::round_up(ceil_div(result_buffer_bytes, sizeof(T)), group_elements<T>);

  union {
    alignas(line_bytes) T elements[capacity];
  };
  T* unstored = nullptr;
  size_t done = 0;

  result_buffer() {}  // NOLINT(modernize-use-equals-default, *-member-init): that may be deleted.
  ~result_buffer() {
    if (unstored != nullptr) {
      std::memcpy(static_cast<void*>(unstored), elements, smaller(done, capacity) * sizeof(T));
    }
  }
};

// The processor's own prefetcher starts afresh on each page, and falls behind while results are stored.
template <size_t Elements, class Operand>
THRUST_EXT_ALWAYS_INLINE void prefetch_input(const Operand& operand) {
  detail::for_each_run(operand, [](auto each) __attribute__((always_inline)) {
    constexpr size_t element_bytes = sizeof(*each.first);
    for (size_t offset = 0; element_bytes <= line_bytes && offset < Elements * element_bytes;
         offset += line_bytes) {
      const size_t ahead = prefetch_distance_bytes + offset;
      cpp::prefetch<false>(detail::address_of(each.first) +
                           (each.way == direction::forward ? ahead : -ahead));
    }
  });
}

// Calls `loop(to, count, done, in...)` on each stretch of a run. Past the cache, `to` is a buffer wherever
// whole lines can be stored from it. There is one call, so that the functor is compiled once.
template <class T, class Loop, class... In>
THRUST_EXT_ALWAYS_INLINE void map_through_buffer(store_kind kind, bool aligns, T* out, size_t count,
                                                 Loop loop, In... in) {
  constexpr size_t capacity = result_buffer<T>::capacity;
  result_buffer<T> buffer;
  const size_t to_boundary =
      detail::smaller(count, detail::elements_to_boundary<sizeof(T)>(detail::address_of(out), line_bytes));
  // Elements that are less aligned than their size may never start on a line.
  const bool buffers = leaves_cache(kind) && detail::address_of(out + to_boundary) % line_bytes == 0;
  // Aligning a short run costs more in single elements than it saves.
  const size_t head = buffers || (aligns && count * sizeof(T) >= page_bytes) ? to_boundary : 0;
  for (size_t begin = 0, length = 0; begin != count; begin += length) {
    const bool is_buffered = buffers && begin >= head && count - begin >= capacity;
    length = is_buffered ? capacity : (begin < head ? head : count) - begin;
    if (is_buffered) {
      (cpp::prefetch_input<capacity>(detail::advanced(in, begin)), ...);
      buffer.unstored = out + begin;
    }
    buffer.done = 0;
    loop(is_buffered ? buffer.elements : out + begin, length, buffer.done, detail::advanced(in, begin)...);
    if (is_buffered) {
      buffer.unstored = nullptr;
      cpp::stream_lines<sizeof(buffer.elements)>(reinterpret_cast<byte*>(out + begin),
                                                 reinterpret_cast<const byte*>(buffer.elements));
    }
  }
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
