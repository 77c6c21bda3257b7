// Where a map's results gather, so that they can leave in whole lines.
#pragma once

#include <thrust_ext/detail/operands.h>
#include <thrust_ext/detail/split.h>
#include <thrust_ext/system/cpp/stores.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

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
      cpp::store_line(store_kind::streamed, static_cast<byte*>(out) + offset, bytes_ + offset);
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
    cpp::copy_partial_line(to, from, split.head);
    for (size_t offset = split.head; offset != split.head + split.body; offset += line_bytes) {
      cpp::store_line(kind, to + offset, from + offset);
    }
    cpp::copy_partial_line(to + bytes - split.tail, from + bytes - split.tail, split.tail);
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

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
