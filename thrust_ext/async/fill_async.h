// fill_async, for iterators, ranges and views.
#pragma once

#include <thrust/fill.h>
#include <thrust_ext/async/event.h>
#include <thrust_ext/views/view_algorithms.h>
#include <cuda/std/iterator>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Segmented ranges and iterators have overloads of their own.
template <class RangeOrIterator>
inline constexpr bool is_segmented = false;

template <class Range>
using if_ordinary_range =
    std::enable_if_t<!is_segmented<Range>, decltype(std::begin(std::declval<Range&>()), 0)>;

// A proxy such as device_reference is read now.
template <class Value>
auto copy_of(const Value& value) {
  return static_cast<std::decay_t<decltype(thrust::raw_reference_cast(value))>>(value);
}

// Starts `work(policy)`, with a policy that does not wait where `policy` is one of CUDA's.
template <class Policy, class Work>
event start(Policy& policy, Work work) {
#if THRUST_EXT_HAS_CUDA
  if constexpr (is_cuda_policy<Policy>) {
    cudaStream_t stream = thrust::cuda_cub::stream(policy);
    work(thrust_ext::cuda::par_nosync.on(stream));
    return event(std::make_shared<stream_completion>(stream));
  } else
#endif
  {
    return detail::start_on_host([policy, work] { work(policy); });
  }
}

// Calls `start_with(policy)`, with the policy for `where`, and its device current.
template <class StartWith>
event start_at([[maybe_unused]] place where, StartWith start_with) {
#if THRUST_EXT_HAS_CUDA
  if (!where.is_host()) {
    const place_guard guard(where);
    return start_with(thrust_ext::cuda::par_nosync);
  }
#endif
  return start_with(default_host_policy{});
}

}  // namespace detail

/// Starts a fill on the policy's system and stream.
///
///   thrust_ext::event done = thrust_ext::fill_async(thrust::cuda::par.on(stream), v.begin(), v.end(), 7);
template <class Policy, class Iterator, class Value,
          std::enable_if_t<!detail::is_segmented<Iterator>, int> = 0>
[[nodiscard]] event fill_async(const detail::policy_base<Policy>& policy, Iterator first, Iterator last,
                               const Value& value) {
  return detail::start(detail::derived(policy), [first, last, copy = detail::copy_of(value)](const auto& on) {
    thrust::fill(on, first, last, copy);
  });
}

/// The same for a view. A bad view throws here, and not from `wait`.
template <class Policy, class View, class Value, detail::if_views<View> = 0>
[[nodiscard]] event fill_async(const detail::policy_base<Policy>& policy, const View& view,
                               const Value& value) {
  const auto pitched_view = detail::as_pitched(view);
  if (!pitched_view.empty()) {
    detail::checked_layout(pitched_view);
  }
  return detail::start(detail::derived(policy),
                       [pitched_view, copy = detail::copy_of(value)](const auto& on) {
                         thrust_ext::fill(on, pitched_view, copy);
                       });
}

/// Starts a fill where the memory lives, on that device's default stream. The current device stays as it is.
///
///   thrust_ext::event done = thrust_ext::fill_async(pointer, pointer + n, 7);
template <class Iterator, class Value, std::enable_if_t<!detail::is_segmented<Iterator>, int> = 0>
[[nodiscard]] event fill_async(Iterator first, Iterator last, const Value& value) {
  if (first == last) {
    return {};
  }
  using system = typename thrust::iterator_system<Iterator>::type;
  // Only the address tells whether a pointer, or a span's iterator, leads to a GPU. Thrust 2.8 does not know
  // that the second is contiguous.
  if constexpr (THRUST_EXT_HAS_CUDA &&
                (thrust::is_contiguous_iterator_v<Iterator> || ::cuda::std::contiguous_iterator<Iterator>)) {
    auto* const out = detail::raw_pointer(first);
    return detail::start_at(detail::place_of(out), [&](const auto& policy) {
      return thrust_ext::fill_async(policy, out, out + (last - first), value);
    });
  } else if constexpr (detail::is_cuda_policy<system>) {
    return thrust_ext::fill_async(thrust_ext::device, first, last, value);
  } else {
    return thrust_ext::fill_async(detail::default_host_policy{}, first, last, value);
  }
}

/// The same for a whole range, such as a vector or a span.
template <class Range, class Value, detail::if_ordinary_range<detail::plain_t<Range>> = 0>
[[nodiscard]] event fill_async(Range&& range, const Value& value) {
  return thrust_ext::fill_async(std::begin(range), std::end(range), value);
}

THRUST_EXT_NAMESPACE_END
