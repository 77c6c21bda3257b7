// The loops of a host map, for one thread's part of the range.
#pragma once

#include <thrust_ext/system/host/stores.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Results that are streamed out gather in a buffer of about this size.
inline constexpr size_t result_buffer_bytes = 512;

// A group is the fewest elements that make whole lines.
template <class T>
inline constexpr size_t group_elements = line_bytes / alignment_of(sizeof(T), line_bytes);

// Where results gather, so that they can leave in whole lines.
template <class T>
struct result_buffer {
  static constexpr size_t capacity =
      detail::round_up(detail::ceil_div(result_buffer_bytes, sizeof(T)), group_elements<T>);

  alignas(line_bytes) byte bytes[capacity * sizeof(T)];

  // `out` starts a line.
  THRUST_EXT_ALWAYS_INLINE void stream_to(void* out) const {
    for (size_t offset = 0; offset < sizeof(bytes); offset += line_bytes) {
      host::store_line(store_kind::streamed, static_cast<byte*>(out) + offset, bytes + offset);
    }
  }
};

// If the functor throws, this stores the results before the exception, as stock has by then.
template <class T>
struct unstored_results {
  const byte* buffer;
  T* out;
  size_t count = 0;

  THRUST_EXT_ALWAYS_INLINE ~unstored_results() {
    if (buffer != nullptr) {
      host::copy_bytes(reinterpret_cast<byte*>(out), buffer, count * sizeof(T));
    }
  }
};

// A loop's counter, which is added to `total` even if the functor throws.
struct loop_counter {
  size_t& total;
  size_t count = 0;

  ~loop_counter() { total += count; }
};

// Stock's own loop. The operands step as its iterators do, so that the compiler sees what it sees there.
template <class Out, class Op, class... In>
THRUST_EXT_ALWAYS_INLINE void map_elements(Out out, size_t count, size_t& done, Op& op, In... in) {
  for (loop_counter at{done}; at.count != count; ++at.count, (static_cast<void>(++in), ...)) {
    if constexpr (std::is_same_v<Out, no_output>) {
      static_cast<void>(detail::call(op, *in...));
    } else {
      detail::assign_result(out[at.count], op, *in...);
    }
  }
}

template <class T, class Operand>
auto for_vectors(const Operand& operand) {
  if constexpr (narrows_index<T, Operand>) {
    return narrow_index_operand{static_cast<std::int32_t>(operand.index)};
  } else {
    return operand;
  }
}

// At -O2 the compiler vectorises a loop only if it needs neither a check for aliasing nor a remainder. An
// input may still be the output itself, because each store needs the loads of its own index, and of no other.
template <class T, class Op, class... In>
THRUST_EXT_VECTOR_CODE void map_groups(T* __restrict out, size_t groups, Op op, In... in) {
  size_t done = 0;
  host::map_elements(out, groups * group_elements<T>, done, op, in...);
  THRUST_EXT_END_VECTOR_CODE();
}

// Maps one run into an array. Past the cache, the results go through a buffer wherever whole lines can be
// streamed from it. The caller fences the stores.
//
// The loop is written once, so that a heavy functor is compiled once. Its own copy of the functor lets the
// compiler keep the functor's state in registers.
template <bool InVectors, class T, class Op, class... In>
THRUST_EXT_FLAT_CODE void map_run(store_kind kind, T* out, size_t count, const Op& shared_op, In... in) {
  constexpr size_t capacity = result_buffer<T>::capacity;
  Op op = shared_op;
  result_buffer<T> buffer;  // NOLINT(*-member-init)
  const size_t to_boundary =
      detail::smaller(count, detail::elements_to_boundary<sizeof(T)>(detail::address_of(out), line_bytes));
  // Elements that are less aligned than their size may never start on a line.
  const bool buffers =
      kind == store_kind::streamed && detail::address_of(out + to_boundary) % line_bytes == 0;
  // Aligning a short run costs more in single elements than it saves.
  const size_t head = buffers || (InVectors && count * sizeof(T) >= page_bytes) ? to_boundary : 0;
  for (size_t begin = 0, length = 0; begin != count; begin += length) {
    const bool is_buffered = buffers && begin >= head && count - begin >= capacity;
    length = is_buffered ? capacity : (begin < head ? head : count) - begin;
    if (is_buffered) {
      (host::prefetch_input<capacity, InVectors>(detail::advanced(in, begin)), ...);
    }
    T* const to = is_buffered ? reinterpret_cast<T*>(buffer.bytes) : out + begin;
    unstored_results<T> results{is_buffered ? buffer.bytes : nullptr, out + begin};
    if constexpr (InVectors) {
      if (runs_vector_code()) {
        host::map_groups(to, length / group_elements<T>, op,
                         host::for_vectors<T>(detail::advanced(in, begin))...);
        results.count = length - length % group_elements<T>;
      }
    }
    host::map_elements(to + results.count, length - results.count, results.count, op,
                       detail::advanced(in, begin + results.count)...);
    results.buffer = nullptr;
    if (is_buffered) {
      buffer.stream_to(out + begin);
    }
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
