// The loops of a host map, for one thread's part of the range.
#pragma once

#include <thrust_ext/detail/arithmetic.h>
#include <thrust_ext/detail/operands.h>
#include <thrust_ext/system/host/stores.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// A group is the fewest elements that make whole lines.
template <class T>
inline constexpr size_t group_elements = line_bytes / alignment_of(sizeof(T), line_bytes);

// It has room for each run of the output.
template <class Out>
class result_buffer {
 public:
  static constexpr size_t capacity =
      std::is_pointer_v<Out> ? detail::round_up(detail::ceil_div(result_buffer_bytes, stored_bytes<Out>),
                                                group_elements<std::remove_pointer_t<Out>>)
                             : detail::larger(line_bytes, result_buffer_bytes / widest_stored_bytes<Out>);

  THRUST_EXT_ALWAYS_INLINE Out stand_in_for([[maybe_unused]] const Out& out) {
    byte* next = bytes_;
    if constexpr (std::is_pointer_v<Out>) {
      return reinterpret_cast<Out>(next);
    } else {
      return out.moved_to([&](auto each) {
        auto* const lowest = reinterpret_cast<decltype(each.first)>(next);
        next += capacity * sizeof(*lowest);
        return decltype(each){lowest + (each.way == direction::forward ? 0 : capacity - 1)};
      });
    }
  }

  // `out` starts a line.
  THRUST_EXT_ALWAYS_INLINE void stream_to(void* out) const {
    for (size_t offset = 0; offset < sizeof(bytes_); offset += line_bytes) {
      host::store_line(store_kind::streamed, static_cast<byte*>(out) + offset, bytes_ + offset);
    }
  }

  // Calls `store(to, from, bytes)` for the first `count` results of each run. There is at least one.
  template <class Store>
  THRUST_EXT_ALWAYS_INLINE void for_each_filled_run(const Out& out, size_t count, Store store) const {
    const byte* next = bytes_;
    detail::for_each_run(out, [&](auto each) {
      constexpr size_t element_bytes = sizeof(*each.first);
      const byte* const from =
          next + (each.way == direction::forward ? 0 : (capacity - count) * element_bytes);
      store(reinterpret_cast<byte*>(each.lowest(count)), from, count * element_bytes);
      next += capacity * element_bytes;
    });
  }

  THRUST_EXT_ALWAYS_INLINE void store_to(store_kind kind, const Out& out) const {
    for_each_filled_run(out, capacity, [kind](auto... run) { store_run(kind, run...); });
  }

 private:
  static THRUST_EXT_ALWAYS_INLINE void store_run(store_kind kind, byte* to, const byte* from, size_t bytes) {
    const run_split split = split_run(bytes, bytes_to_boundary(address_of(to), line_bytes), line_bytes);
    host::copy_partial_line(to, from, split.head);
    for (size_t offset = split.head; offset != split.head + split.body; offset += line_bytes) {
      host::store_line(kind, to + offset, from + offset);
    }
    host::copy_partial_line(to + bytes - split.tail, from + bytes - split.tail, split.tail);
  }

  alignas(line_bytes) byte bytes_[capacity * stored_bytes<Out>];
};

// If the functor throws, this stores the results before the exception, as stock has by then.
template <class Out>
struct unstored_results {
  const result_buffer<Out>* buffer;
  Out out;
  size_t count = 0;

  THRUST_EXT_ALWAYS_INLINE ~unstored_results() {
    if (buffer != nullptr && count != 0) {
      buffer->for_each_filled_run(out, count, copy_bytes);
    }
  }
};

// How many elements lie before the first line of the last run. The others are often as far from theirs.
template <class Out>
size_t elements_before_line(const Out& out) {
  size_t elements = 0;
  detail::for_each_run(out, [&](auto each) {
    elements = (each.way == direction::forward
                    ? detail::bytes_to_boundary(detail::address_of(each.first), line_bytes)
                    : detail::address_of(each.first + 1) % line_bytes) /
               sizeof(*each.first);
  });
  return elements;
}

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

// Which input of a map is the output itself. The output is `__restrict`, so the loop must read that input
// through the output's pointer.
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
  host::map_elements(out, groups * group_elements<T>, done, op,
                     host::through<in_place{Input} == Place>(out, in)...);
  THRUST_EXT_END_VECTOR_CODE();
}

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

template <class T, class Operand>
auto for_vectors(const Operand& operand) {
  if constexpr (narrows_index<T, Operand>) {
    return narrow_index_operand{static_cast<std::int32_t>(operand.index)};
  } else {
    return operand;
  }
}

template <class T, class Operand>
bool suits_vectors([[maybe_unused]] size_t count, [[maybe_unused]] const Operand& operand) {
  if constexpr (narrows_index<T, Operand>) {
    return static_cast<size_t>(operand.index) + count <= INT32_MAX;
  } else {
    return true;
  }
}

// Does as many whole groups as it can.
template <class T, class Op, size_t... Input, class... In>
THRUST_EXT_ALWAYS_INLINE void map_in_vectors(T* out, size_t count, size_t& done, Op& op,
                                             std::index_sequence<Input...> inputs, In... in) {
  const size_t groups = count / group_elements<T>;
  const int overlapping = (int{detail::overlap(out, in, count)} + ... + 0);
  if (groups == 0 || overlapping > 1 || !(host::suits_vectors<T>(count, in) && ...)) {
    return;
  }
  if (overlapping == 0) {
    host::map_groups<in_place::none>(out, groups, done, op, inputs, host::for_vectors<T>(in)...);
  }
  [[maybe_unused]] const auto try_in_place = [&](auto place, auto operand) {
    if constexpr (points_to<T, decltype(operand)>) {
      if (operand == out) {
        host::map_groups<in_place{place()}>(out, groups, done, op, inputs, in...);
      }
    }
  };
  (try_in_place(std::integral_constant<std::uint8_t, Input>{}, in), ...);
}

// Maps one run into an array. Past the cache, the results go through a buffer wherever whole lines can be
// streamed from it. The caller fences the stores.
//
// The loop is written once, so that a heavy functor is compiled once. Its own copy of the functor lets the
// compiler keep the functor's state in registers.
template <bool InVectors, class T, class Op, class... In>
THRUST_EXT_FLAT_CODE void map_run(store_kind kind, T* out, size_t count, const Op& shared_op, In... in) {
  constexpr size_t capacity = result_buffer<T*>::capacity;
  Op op = shared_op;
  result_buffer<T*> buffer;  // NOLINT(*-member-init)
  const size_t to_boundary =
      detail::smaller(count, detail::elements_to_boundary<sizeof(T)>(detail::address_of(out), line_bytes));
  // Elements that are less aligned than their size may never start on a line.
  const bool buffers = leaves_cache(kind) && detail::address_of(out + to_boundary) % line_bytes == 0;
  const bool prefetches = InVectors && kind == store_kind::prefetched;
  // Aligning a short run costs more in single elements than it saves.
  const size_t head = buffers || (InVectors && count * sizeof(T) >= page_bytes) ? to_boundary : 0;
  for (size_t begin = 0, length = 0; begin != count; begin += length) {
    const bool is_step = (buffers || prefetches) && begin >= head && count - begin >= capacity;
    const bool is_buffered = buffers && is_step;
    length = is_step ? capacity : (begin < head ? head : count) - begin;
    if (is_step) {
      (host::prefetch_input<capacity, InVectors>(detail::advanced(in, begin)), ...);
    }
    if (is_step && prefetches) {
      host::prefetch_input<capacity>(out + begin);
    }
    T* const to = is_buffered ? buffer.stand_in_for(out) : out + begin;
    unstored_results<T*> results{is_buffered ? &buffer : nullptr, out + begin};
    if constexpr (InVectors) {
      if (runs_vector_code()) {
        host::map_in_vectors(to, length, results.count, op, std::index_sequence_for<In...>{},
                             detail::advanced(in, begin)...);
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

// Streams into a nested output. Nothing else can point into the buffer, so the compiler may use vectors. If
// every result is the same, the buffer is filled once.
template <bool IsKnown, class Out, class Op, class... In>
THRUST_EXT_ALWAYS_INLINE void map_nested(store_kind kind, Out out, size_t count, Op op, In... in) {
  constexpr size_t capacity = result_buffer<Out>::capacity;
  result_buffer<Out> buffer;  // NOLINT(*-member-init)
  const size_t head = detail::smaller(count, host::elements_before_line(out));
  for (size_t begin = 0, length = 0; begin != count; begin += length) {
    const Out part = detail::advanced(out, begin);
    if (begin < head || count - begin < capacity) {
      length = (begin < head ? head : count) - begin;
      size_t done = 0;
      host::map_elements(part, length, done, op, detail::advanced(in, begin)...);
    } else {
      length = capacity;
      (host::prefetch_input<capacity, IsKnown>(detail::advanced(in, begin)), ...);
      if (!IsKnown || sizeof...(In) != 0 || begin == head) {
        unstored_results<Out> results{&buffer, part};
        host::map_elements(buffer.stand_in_for(part), capacity, results.count, op,
                           detail::advanced(in, begin)...);
        results.buffer = nullptr;
      }
      buffer.store_to(kind, part);
    }
  }
}

// For a known functor whose results each depend on their own place alone. Told so, the compiler uses vectors.
template <class Out, class Op, class... In>
THRUST_EXT_ALWAYS_INLINE void map_independent(Out out, size_t count, Op op, In... in) {
  const size_t whole = count / line_bytes * line_bytes;
#if !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC ivdep
#endif
  for (size_t i = 0; i != whole; ++i, ++out, (++in, ...)) {
    detail::assign_result(*out, op, *in...);
  }
  for (size_t i = 0; i != count % line_bytes; ++i, ++out, (++in, ...)) {
    detail::assign_result(*out, op, *in...);
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
