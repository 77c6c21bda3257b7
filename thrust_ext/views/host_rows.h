// Fills and transforms views on the host, a row at a time.
#pragma once

#include <thrust_ext/system/host/fill/fill.h>
#include <thrust_ext/system/host/map/map.h>
#include <thrust_ext/views/layout.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Rows of at least this size gain from a pattern. Elements that `fill_short` vectorises do so much later.
constexpr size_t min_pattern_row_bytes(size_t element_bytes) {
  return element_bytes == 1 ? SIZE_MAX : element_bytes % 4 == 0 || element_bytes == 2 ? 512 : 32;
}

// Short rows that miss the cache are bound by how many of those misses overlap.
inline constexpr size_t max_prefetched_row_bytes = 2 * line_bytes;
inline constexpr size_t prefetched_rows_ahead = 16;

// Calls `visit(offset_bytes, count)` for each row, or part of one, among elements [begin, end).
template <size_t Views, class Visit>
THRUST_EXT_ALWAYS_INLINE void for_each_row(const layout<Views>& shape, size_t begin, size_t end,
                                           const Visit& visit) {
  const dimension<Views> along = shape.dimensions[0];
  const dimension<Views> across = shape.rank > 1 ? shape.dimensions[1] : dimension<Views>{1, {}};
  while (begin < end) {
    per_view<Views> offsets{};
    for (size_t d = 0, rest = begin; d < shape.rank && rest != 0; rest /= shape.dimensions[d++].extent) {
      for (size_t view = 0; view < Views; ++view) {
        offsets.of[view] += rest % shape.dimensions[d].extent * shape.dimensions[d].pitch_bytes.of[view];
      }
    }
    // Either one part of a row, or the whole rows up to the end of this plane.
    const size_t count = detail::smaller(along.extent - begin % along.extent, end - begin);
    size_t rows = count < along.extent
                      ? 1
                      : detail::smaller(across.extent - begin / count % across.extent, (end - begin) / count);
    begin += rows * count;
    for (; rows > 0; --rows) {
      visit(offsets, count);
      host::unrolled<Views>([&](size_t view) { offsets.of[view] += across.pitch_bytes.of[view]; });
    }
  }
}

template <class Executor, size_t Views, class T>
store_kind choose_row_stores(const layout<Views>& shape, T* out) {
  const size_t row_bytes = shape.dimensions[0].extent * sizeof(T);
  return row_bytes < min_streamed_run_bytes
             ? store_kind::cached
             : host::choose_stores<Executor>(out, row_bytes, shape.elements() * sizeof(T));
}

template <class Executor, class Policy, class T>
const char* fill_view_on(host_system<Executor> /*system*/, Policy& /*policy*/, const layout<1>& shape, T* out,
                         const T& value) {
  const size_t pitch_bytes = shape.dimensions[0].pitch_bytes.of[0];
  const size_t row_bytes = shape.dimensions[0].extent * sizeof(T);
  const bool is_strided = pitch_bytes != sizeof(T);
  const store_kind kind = is_strided ? store_kind::cached : host::choose_row_stores<Executor>(shape, out);
  const bool uses_pattern = kind == store_kind::streamed || row_bytes >= min_pattern_row_bytes(sizeof(T));
  const size_t rows = shape.elements() / shape.dimensions[0].extent;
  const bool prefetches = !is_strided && row_bytes <= max_prefetched_row_bytes &&
                          rows * line_bytes >= near_cache_bytes_per_thread;
  const size_t ahead = detail::address_of(out) +
                       (prefetches ? prefetched_rows_ahead * shape.dimensions[1].pitch_bytes.of[0] : 0);

  // An element that has a line to itself costs as much as the line.
  const size_t cost_bytes = larger(
      sizeof(T), smaller(is_strided ? pitch_bytes : line_bytes / shape.dimensions[0].extent, line_bytes));
  Executor::split(shape.elements(), ceil_div(fill_task_bytes, cost_bytes), [&](size_t begin, size_t end) {
    const auto each_row = [&](auto visit) {
      host::for_each_row(shape, begin, end, [visit, ahead, prefetches](per_view<1> offset, size_t count) {
        if (prefetches) {
          prefetch<true>(ahead + offset.of[0]);
        }
        visit(offset, count);
      });
    };
    const store_fence fence(kind);
    host::run_vectorized([&] {
      if (is_strided) {
        each_row([out, pitch_bytes, value](per_view<1> offset, size_t count) {
          for (size_t i = 0; i < count; ++i) {
            *detail::offset_by(out, offset.of[0] + i * pitch_bytes) = value;
          }
        });
      } else if (uses_pattern) {
        const auto repeated = detail::make_pattern<line_bytes>(value);
        each_row([&repeated, out, kind](per_view<1> offset, size_t count) {
          host::fill_row(kind, reinterpret_cast<byte*>(out) + offset.of[0], count * sizeof(T), repeated);
        });
      } else {
        each_row([out, value](per_view<1> offset, size_t count) {
          host::fill_short(detail::offset_by(out, offset.of[0]), count, value);
        });
      }
    });
  });
  return is_strided ? "strided" : "rows";
}

// An operand whose elements lie a fixed number of bytes apart.
template <class T>
struct strided {
  T* first;
  size_t pitch_bytes;

  T& operator*() const { return *first; }
  T& operator[](size_t index) const { return *detail::offset_by(first, index * pitch_bytes); }
  void operator++() { first = detail::offset_by(first, pitch_bytes); }
};

template <class Call, class Executor, class Policy, size_t Views, size_t... View, class T, class Op,
          class... In>
outcome map_rows_on(host_system<Executor> /*system*/, Policy& /*policy*/, const layout<Views>& shape,
                    std::index_sequence<View...> /*inputs*/, T* out, const Op& op, In*... in) {
  constexpr bool is_plain = is_plain_element<T> && (is_plain_element<In> && ...);
  constexpr bool has_loop = is_plain && Call::gain.why == reason::none;
  const bool has_rows = shape.has_contiguous_rows({{sizeof(T), sizeof(In)...}});
  const bool uses_runs = has_loop && has_rows && shape.dimensions[0].extent >= group_elements<T>;
  const store_kind kind = !uses_runs || ((detail::address_of(in) == detail::address_of(out)) || ...)
                              ? store_kind::cached
                              : host::choose_row_stores<Executor>(shape, out);

  Executor::split(shape.elements(), host::grain_of(Call::shape), [&](size_t begin, size_t end) {
    const store_fence fence(kind);
    const per_view<Views> pitch = shape.dimensions[0].pitch_bytes;
    Op own_op = op;
    host::for_each_row(shape, begin, end, [=, &own_op](per_view<Views> offset, size_t count) {
      T* const row = detail::offset_by(out, offset.of[0]);
      if constexpr (has_loop) {
        if (uses_runs) {
          host::map_run<Call::gain.way != path::streamed>(kind, row, count, own_op,
                                                          detail::offset_by(in, offset.of[View + 1])...);
          return;
        }
      }
      size_t mapped = 0;
      host::map_elements(strided<T>{row, pitch.of[0]}, count, mapped, own_op,
                         strided<In>{detail::offset_by(in, offset.of[View + 1]), pitch.of[View + 1]}...);
    });
  });
  return has_rows ? "rows" : "strided";
}

}  // namespace detail::host

THRUST_EXT_NAMESPACE_END
