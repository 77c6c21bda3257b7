// Fills and transforms views on the host, a row at a time.
#pragma once

#include <thrust_ext/detail/layout.h>
#include <thrust_ext/system/cpp/host_fill.h>
#include <thrust_ext/system/cpp/host_map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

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
    const size_t count = smaller(along.extent - begin % along.extent, end - begin);
    size_t rows = count < along.extent
                      ? 1
                      : smaller(across.extent - begin / count % across.extent, (end - begin) / count);
    begin += rows * count;
    for (; rows > 0; --rows) {
      visit(offsets, count);
      unrolled<Views>([&](size_t view) { offsets.of[view] += across.pitch_bytes.of[view]; });
    }
  }
}

template <class Threads, size_t Views, class T>
store_kind choose_row_stores(const layout<Views>& shape, const T* out, size_t input_element_bytes) {
  const size_t row_bytes = shape.dimensions[0].extent * sizeof(T);
  const size_t bytes = shape.elements() * sizeof(T);
  const size_t other_bytes = bytes - row_bytes + shape.elements() * input_element_bytes;
  return row_bytes < min_streamed_run_bytes
             ? store_kind::cached
             : choose_stores(out, row_bytes, Threads::count(bytes), other_bytes);
}

template <class Threads, class Policy, class T>
void fill_view_on(host_system<Threads> /*system*/, Policy& /*policy*/, const layout<1>& shape, T* out,
                  const T& value) {
  const size_t pitch_bytes = shape.dimensions[0].pitch_bytes.of[0];
  const size_t row_bytes = shape.dimensions[0].extent * sizeof(T);
  const bool is_strided = pitch_bytes != sizeof(T);
  const store_kind kind = is_strided ? store_kind::cached : choose_row_stores<Threads>(shape, out, 0);
  // Sizes that `fill_short` does not vectorise gain from a pattern much sooner.
  const bool uses_pattern =
      leaves_cache(kind) || (sizeof(T) > 1 && row_bytes >= (sizeof(T) % 4 == 0 || sizeof(T) == 2 ? 512 : 32));
  trace("fill", Threads::name, shape.elements() * sizeof(T), is_strided ? "strided" : "rows");

  // Short rows that miss the cache are bound by how many of those misses overlap.
  const size_t rows = shape.elements() / shape.dimensions[0].extent;
  const bool prefetches =
      !is_strided && row_bytes <= 2 * line_bytes && rows * line_bytes >= near_cache_bytes_per_thread;
  const size_t ahead = address_of(out) + (prefetches ? 16 * shape.dimensions[1].pitch_bytes.of[0] : 0);

  // An element that has a line to itself costs as much as the line.
  const size_t cost_bytes = larger(
      sizeof(T), smaller(is_strided ? pitch_bytes : line_bytes / shape.dimensions[0].extent, line_bytes));
  Threads::split_evenly(
      0, shape.elements() * cost_bytes, kind != store_kind::untouched, [&](size_t begin, size_t end) {
        const auto each_row = [&](auto visit) {
          for_each_row(shape, ceil_div(begin, cost_bytes), ceil_div(end, cost_bytes),
                       [visit, ahead, prefetches](per_view<1> offset, size_t count) {
                         if (prefetches) {
                           prefetch<true>(ahead + offset.of[0]);
                         }
                         visit(offset, count);
                       });
        };
        const store_fence fence(kind);
        run_vectorized([&] {
          if (is_strided) {
            each_row([out, pitch_bytes, value](per_view<1> offset, size_t count) {
              for (size_t i = 0; i < count; ++i) {
                *offset_by(out, offset.of[0] + i * pitch_bytes) = value;
              }
            });
          } else if (uses_pattern) {
            const auto repeated = make_pattern<line_bytes>(value);
            each_row([&repeated, out, kind](per_view<1> offset, size_t count) {
              fill_run(kind, reinterpret_cast<byte*>(out) + offset.of[0], 0, count * sizeof(T), repeated);
            });
          } else {
            each_row([out, value](per_view<1> offset, size_t count) {
              fill_short(offset_by(out, offset.of[0]), count, value);
            });
          }
        });
      });
}

template <class Threads, class Policy, size_t Views, size_t... View, class T, class Op, class... In>
void transform_view_on(host_system<Threads> /*system*/, const char* algorithm, Policy& /*policy*/,
                       const layout<Views>& shape, std::index_sequence<View...> /*inputs*/, T* out,
                       const Op& op, In*... in) {
  constexpr bool may_be_wide =
      is_plain_element<T> && (is_plain_element<In> && ...) && may_vectorize<Threads, T, Op, In&...>();
  const bool has_rows = shape.has_contiguous_rows({{sizeof(T), sizeof(In)...}});
  trace(algorithm, Threads::name, shape.elements() * sizeof(T), has_rows ? "rows" : "strided");
  const size_t grain = Threads::grain(shape.elements(), sizeof(T), is_pure<Op, In&...>);
  const store_kind kind = (is_in_place(out, in) || ...)
                              ? store_kind::cached
                              : choose_row_stores<Threads>(shape, out, (sizeof(In) + ... + 0));
  [[maybe_unused]] const bool is_wide =
      has_rows && shape.dimensions[0].extent >= group_elements<T> && gains_from_wide<T, Op, In*...>(kind);

  Threads::split_on_demand(shape.elements(), grain, [&](size_t begin, size_t end) {
    const store_fence fence(kind);
    Op own_op = op;
    for_each_row(shape, begin, end,
                 [=, &own_op, pitch = shape.dimensions[0].pitch_bytes](per_view<Views> offset, size_t count) {
                   size_t i = 0;
                   if constexpr (may_be_wide) {
                     if (is_wide) {
                       i = transform_up_to_tail(kind, offset_by(out, offset.of[0]), 0, count, own_op,
                                                offset_by(in, offset.of[View + 1])...);
                     }
                   }
                   for (; i < count; ++i) {
                     detail::assign_result(*offset_by(out, offset.of[0] + i * pitch.of[0]), own_op,
                                           *offset_by(in, offset.of[View + 1] + i * pitch.of[View + 1])...);
                   }
                 });
  });
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
