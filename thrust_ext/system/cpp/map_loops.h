// The loops of a host transform. At -O2 the compiler vectorises a loop only if it needs neither a check
// for aliasing nor a remainder, so the body's loops are written to need none.
#pragma once

#include <thrust_ext/detail/functors.h>
#include <thrust_ext/detail/sources.h>
#include <thrust_ext/detail/split.h>
#include <thrust_ext/system/cpp/stores.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

// The fewest elements that make whole lines.
template <class T>
inline constexpr size_t group_elements = line_bytes / alignment_of(sizeof(T), line_bytes);

// Enough groups to hide the wait for a buffer's last stores.
template <class T>
inline constexpr size_t chunk_elements = round_up(ceil_div(4 * line_bytes, sizeof(T)), group_elements<T>);

// Stock's own loop.
template <class T, class Op, class... Sources>
THRUST_EXT_ALWAYS_INLINE void transform_narrow(T* out, size_t begin, size_t end, Op& op, Sources... sources) {
  for (size_t i = begin; i < end; ++i) {
    detail::assign_result(out[i], op, sources[i]...);
  }
}

// Stands for a source that is the output itself, which `__restrict` allows only through the same pointer.
template <class Element>
struct output_source {};

template <class T, class Source>
THRUST_EXT_ALWAYS_INLINE Source through(T* /*out*/, const Source& source) {
  return source;
}

template <class T, class Element>
THRUST_EXT_ALWAYS_INLINE Element* through(T* out, output_source<Element> /*source*/) {
  return out;
}

// Neither the functor nor a source may reach the output. Inlining this would lose the `__restrict`.
template <class T, class Op, class... Sources>
THRUST_EXT_VECTOR_CODE void transform_direct(T* __restrict out, size_t begin, size_t groups, Op op,
                                             Sources... sources) {
  for (size_t i = 0; i < groups * group_elements<T>; ++i) {
    detail::assign_result(out[begin + i], op, through(out, sources)[begin + i]...);
  }
}

// If the functor throws, the results before that element are stored, as they are on stock.
template <class T>
struct chunk_progress {
  T* out;
  const T* results;
  size_t group = 0;
  // A narrow count lets the compiler compute narrow results from an index in narrow lanes.
  std::conditional_t<sizeof(T) <= 2, byte, size_t> in_group = 0;

  ~chunk_progress() {
    if (group < chunk_elements<T>) {
      std::memcpy(static_cast<void*>(out), results, smaller(group + in_group, chunk_elements<T>) * sizeof(T));
    }
  }
};

// The processor's own prefetcher starts afresh on each page, and falls behind while a chunk is computed.
template <size_t Elements, class Source>
THRUST_EXT_ALWAYS_INLINE void prefetch_input([[maybe_unused]] const Source& source,
                                             [[maybe_unused]] size_t first) {
  if constexpr (stored_bytes<Source> != 0) {
    for (size_t offset = 0; offset < Elements * stored_bytes<Source>; offset += line_bytes) {
      prefetch_ahead<false>(address_of(source + first) + offset);
    }
  }
}

// Computes each chunk into a buffer, which nothing can alias and from which whole lines can be streamed.
template <class T, class Op, class... Sources>
THRUST_EXT_VECTOR_CODE void transform_buffered(store_kind kind, T* out, size_t begin, size_t chunks, Op& op,
                                               Sources... sources) {
  for (size_t first = begin; chunks > 0; --chunks, first += chunk_elements<T>) {
    alignas(line_bytes) element_buffer<T, chunk_elements<T>> results;
    for (chunk_progress<T> at{out + first, results.elements}; at.group < chunk_elements<T>;
         at.group += group_elements<T>) {
      (prefetch_input<group_elements<T>>(sources, first + at.group), ...);
      for (at.in_group = 0; at.in_group < group_elements<T>; ++at.in_group) {
        detail::assign_result(results.elements[at.group + at.in_group], op,
                              sources[first + at.group + at.in_group]...);
      }
      // Merged groups could become a slow `rep stos`. Naming the buffer here would let inputs alias it.
      asm volatile("");
    }
    for (size_t offset = 0; offset < sizeof(results.elements); offset += line_bytes) {
      store_line(kind, reinterpret_cast<byte*>(out + first) + offset,
                 reinterpret_cast<const byte*>(results.elements) + offset);
    }
  }
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
