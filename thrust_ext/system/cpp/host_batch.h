// Fills many spans on the host. Threads share out the bytes, not the spans.
#pragma once

#include <thrust_ext/detail/span_list.h>
#include <thrust_ext/system/cpp/host_fill.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

template <class Executor, class Policy, class T, bool OneValueEach>
outcome fill_batch_on(host_system<Executor> /*system*/, Policy& /*policy*/,
                      const span_list<T, OneValueEach>& list) {
  const size_t bytes = list.elements() * sizeof(T);
  const size_t middle = list.run_of(list.elements() / 2);
  const store_kind kind =
      cpp::choose_stores<Executor>(list.first(middle), list.count(middle) * sizeof(T), bytes);

  Executor::split(bytes, fill_task_bytes, [&](size_t begin_bytes, size_t end_bytes) {
    const size_t end = ceil_div(end_bytes, sizeof(T));
    const store_fence fence(kind);
    for (size_t next = ceil_div(begin_bytes, sizeof(T)), span = list.run_of(next); next < end; ++span) {
      T* const out = list.first(span) + (next - list.start(span));
      const size_t count = detail::smaller(end, list.start(span + 1)) - next;
      if (count * sizeof(T) <=
          (leaves_cache(kind) ? min_streamed_run_bytes : max_short_fill_bytes(sizeof(T)))) {
        cpp::fill_short(out, count, list.value(span));
      } else {
        const auto repeated = detail::make_pattern<line_bytes>(list.value(span));
        cpp::run_vectorized(
            [&] { cpp::fill_row(kind, reinterpret_cast<byte*>(out), count * sizeof(T), repeated); });
      }
      next += count;
    }
  });
  return done(name_of(kind));
}

}  // namespace detail::cpp

namespace detail {
using cpp::fill_batch_on;
}  // namespace detail
THRUST_EXT_NAMESPACE_END
