// The loops of a host map whose output is nested.
#pragma once

#include <thrust_ext/system/cpp/map_loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

// The results for each run of a nested output. Nothing else can point here, so the compiler may use vectors.
template <class Out>
class run_buffers {
 public:
  static constexpr size_t capacity =
      detail::larger(line_bytes, result_buffer_bytes / widest_stored_bytes<Out>);

  THRUST_EXT_ALWAYS_INLINE Out stand_in_for(const Out& out) {
    byte* next = bytes_;
    return out.moved_to([&](auto each) {
      auto* const lowest = reinterpret_cast<decltype(each.first)>(next);
      next += capacity * sizeof(*lowest);
      return decltype(each){lowest + (each.way == direction::forward ? 0 : capacity - 1)};
    });
  }

  // Stores the first `count` results, of which there is at least one.
  THRUST_EXT_ALWAYS_INLINE void store_to(store_kind kind, const Out& out, size_t count) const {
    const byte* next = bytes_;
    detail::for_each_run(out, [&](auto each) {
      constexpr size_t element_bytes = sizeof(*each.first);
      const byte* const from =
          next + (each.way == direction::forward ? 0 : (capacity - count) * element_bytes);
      store_run(kind, reinterpret_cast<byte*>(each.lowest(count)), from, count * element_bytes);
      next += capacity * element_bytes;
    });
  }

 private:
  static THRUST_EXT_ALWAYS_INLINE void store_run(store_kind kind, byte* to, const byte* from, size_t bytes) {
    const run_split split = split_run(bytes, bytes_to_boundary(address_of(to), line_bytes), line_bytes);
    cpp::copy_partial_line(to, from, split.head);
    for (size_t offset = split.head; offset != split.head + split.body; offset += line_bytes) {
      cpp::store_line(kind, to + offset, from + offset);
    }
    cpp::copy_partial_line(to + bytes - split.tail, from + bytes - split.tail, split.tail);
  }

  alignas(line_bytes) byte bytes_[capacity * stored_bytes<Out>];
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

// If every result is the same, the buffers are filled once.
template <bool IsConstant, class Out, class Op, class... In>
THRUST_EXT_ALWAYS_INLINE void map_through_run_buffers(store_kind kind, Out out, size_t count, Op op,
                                                      In... in) {
  constexpr size_t capacity = run_buffers<Out>::capacity;
  // If the functor throws, the results before it are stored, as on stock.
  struct rescue {
    const run_buffers<Out>& buffers;
    const Out& out;
    size_t done = 0;

    THRUST_EXT_ALWAYS_INLINE ~rescue() {
      if (done != 0) {
        buffers.store_to(store_kind::cached, out, done);
      }
    }
  };

  run_buffers<Out> buffers;  // NOLINT(*-member-init)
  const size_t head = detail::smaller(count, cpp::elements_before_line(out));
  for (size_t begin = 0, length = 0; begin != count; begin += length) {
    const Out part = detail::advanced(out, begin);
    if (begin < head || count - begin < capacity) {
      length = (begin < head ? head : count) - begin;
      size_t done = 0;
      cpp::map_elements(part, length, done, op, detail::advanced(in, begin)...);
    } else {
      length = capacity;
      (cpp::prefetch_input<capacity>(detail::advanced(in, begin)), ...);
      if (!IsConstant || begin == head) {
        rescue pending{buffers, part};
        cpp::map_elements(buffers.stand_in_for(part), capacity, pending.done, op,
                          detail::advanced(in, begin)...);
        pending.done = 0;
      }
      buffers.store_to(kind, part, capacity);
    }
  }
}

// Each element depends on its own place alone, so no buffer is needed to let the compiler use vectors.
template <class Out, class Op, class... In>
THRUST_EXT_ALWAYS_INLINE void map_in_place(Out out, size_t count, Op op, In... in) {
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

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
