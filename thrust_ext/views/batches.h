// fill_batch and fill_batch_each.
#pragma once

#include <thrust_ext/algorithm/all.h>
#include <thrust_ext/views/span_list.h>
#include <cuda/std/span>
#include <iterator>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/views/cuda_rows.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Fills many spans on the host. Threads share out the bytes, not the spans.
template <class Executor, class Policy, class T, bool OneValueEach>
const char* fill_batch_on(host_system<Executor> /*system*/, Policy& /*policy*/,
                          const span_list<T, OneValueEach>& list) {
  const size_t bytes = list.elements() * sizeof(T);
  const size_t middle = list.run_of(list.elements() / 2);
  const store_kind kind =
      host::choose_stores<Executor>(list.first(middle), list.count(middle) * sizeof(T), bytes);

  Executor::split(bytes, fill_task_bytes, [&](size_t begin_bytes, size_t end_bytes) {
    const size_t end = ceil_div(end_bytes, sizeof(T));
    const store_fence fence(kind);
    for (size_t next = ceil_div(begin_bytes, sizeof(T)), span = list.run_of(next); next < end; ++span) {
      T* const out = list.first(span) + (next - list.start(span));
      const size_t count = detail::smaller(end, list.start(span + 1)) - next;
      if (count * sizeof(T) <=
          (kind == store_kind::streamed ? min_streamed_run_bytes : max_short_fill_bytes(sizeof(T)))) {
        host::fill_short(out, count, list.value(span));
      } else {
        const auto repeated = detail::make_pattern<line_bytes>(list.value(span));
        host::run_vectorized(
            [&] { host::fill_row(kind, reinterpret_cast<byte*>(out), count * sizeof(T), repeated); });
      }
      next += count;
    }
  });
  return name_of(kind);
}

}  // namespace detail::host

namespace detail {
using host::fill_batch_on;
#if THRUST_EXT_HAS_CUDA
using cuda::fill_batch_on;
#endif

template <class Spans>
using span_element_t = std::remove_pointer_t<decltype((*std::begin(std::declval<const Spans&>())).data())>;

template <class Range>
size_t length_of(const Range& range) {
  return static_cast<size_t>(std::distance(std::begin(range), std::end(range)));
}

// `next_value()` gives each span's value in turn.
template <bool OneValueEach, class Policy, class Spans, class NextValue>
void fill_spans([[maybe_unused]] const char* algorithm, Policy& policy, const Spans& spans,
                NextValue next_value) {
  using T = span_element_t<Spans>;
  static_assert(!std::is_const_v<T>, "thrust_ext: the spans' elements must not be const");
  span_list<T, OneValueEach> list(detail::length_of(spans));
  size_t number = 0;
  [[maybe_unused]] bool shares_padding = false;
  for (const auto& span : spans) {
    list.add(number++, span.data(), span.size(), next_value());
    shares_padding = shares_padding || (may_share_padding<T>() && span.size() == 1);
  }
  if constexpr (fills_runs<Policy, T>) {
    if (list.size() != 0 && !shares_padding && !(OneValueEach && list.has_overlap())) {
      const watch call(system_of<Policy>{}, algorithm, list.elements() * sizeof(T), reason::none);
      call.record(detail::fill_batch_on(system_of<Policy>{}, policy, list));
      return;
    }
  }
  // One after another, so that the later of two overlapping spans wins.
  if constexpr (!fills_runs<Policy, T> || may_share_padding<T>() || OneValueEach) {
    for (size_t i = 0; i < list.size(); ++i) {
      thrust::fill_n(policy, list.first(i), list.count(i), list.value(i));
    }
  }
}

}  // namespace detail

/// Sets every element of every span to `value`.
///
///   std::vector<cuda::std::span<float>> gradients = ...;
///   thrust_ext::fill_batch(thrust::device, gradients, 0.0f);
template <class Policy, class Spans, class Value = detail::span_element_t<Spans>>
void fill_batch(const detail::policy_base<Policy>& policy, const Spans& spans, const Value& value) {
  detail::fill_spans<false>("fill_batch", detail::derived(policy), spans,
                            [&]() -> const Value& { return value; });
}

/// Sets every element of each span to the value at the same place in `values`, a host range.
///
///   thrust_ext::fill_batch_each(thrust::device, layers, std::vector<float>{0.0f, 1.0f, -1.0f});
template <class Policy, class Spans, class Values = std::initializer_list<detail::span_element_t<Spans>>>
void fill_batch_each(const detail::policy_base<Policy>& policy, const Spans& spans, const Values& values) {
  if (detail::length_of(values) != detail::length_of(spans)) {
    detail::refuse("thrust_ext: fill_batch_each has %llu values for %llu spans", detail::length_of(values),
                   detail::length_of(spans));
  }
  detail::fill_spans<true>("fill_batch_each", detail::derived(policy), spans,
                           [next = std::begin(values)]() mutable { return *next++; });
}

THRUST_EXT_NAMESPACE_END
