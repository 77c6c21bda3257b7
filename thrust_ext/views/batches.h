// fill_batch and fill_batch_each.
#pragma once

#include <thrust_ext/algorithm/all.h>
#include <thrust_ext/system/cpp/host_batch.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/cuda_batch.h>
#endif

#include <cuda/std/span>
#include <iterator>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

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
      call.settle(detail::fill_batch_on(system_of<Policy>{}, policy, list));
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
