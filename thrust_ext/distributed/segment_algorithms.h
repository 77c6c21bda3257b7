// The algorithms on segmented ranges. A "range" here is a distributed_vector, a segmented_span or a segment.
#pragma once

#include <thrust_ext/distributed/piece_writes.h>

#include <thrust/copy.h>

THRUST_EXT_NAMESPACE_BEGIN

template <class T>
class distributed_vector;

/// The ends of what a segmented transform read and wrote.
template <class InputIterator, class OutputIterator>
struct transform_result {
  InputIterator in;
  OutputIterator out;
};

namespace detail {

template <class T>
inline constexpr bool is_segmented<segment<T>> = true;
template <class T>
inline constexpr bool is_segmented<segmented_span<T>> = true;
template <class T>
inline constexpr bool is_segmented<distributed_vector<T>> = true;
template <class T>
inline constexpr bool is_segmented<segmented_iterator<T>> = true;

template <class Range>
using if_segmented_range =
    std::enable_if_t<is_segmented<plain_t<Range>>, decltype(std::declval<Range&>().size(), 0)>;

template <class Output>
using if_segmented = std::enable_if_t<is_segmented<plain_t<Output>>, int>;

template <class Range>
auto begin_of(Range& range) -> decltype(range.segments(), range.begin()) {
  return range.begin();
}
template <class T>
segmented_iterator<T> begin_of(const segment<T>& only) {
  return segmented_span<T>{only}.begin();
}
template <class T>
segmented_iterator<T> begin_of(const segmented_iterator<T>& first) {
  return first;
}

template <class Range>
using element_of_t =
    std::remove_pointer_t<typename decltype(detail::begin_of(std::declval<Range&>()))::pointer>;

template <class Range>
auto input_pieces_of(Range& range) {
  const auto first = detail::begin_of(range);
  return detail::input_pieces(first, first + static_cast<std::ptrdiff_t>(range.size()));
}
template <class A, class B>
auto input_pieces_of(A& a, B& b) {
  return detail::input_pieces(detail::begin_of(a), a.size(), detail::begin_of(b), b.size());
}

// Places say where the work runs. A host policy says how host segments run, and a CUDA policy names a
// stream whose work comes first.
template <class Policy>
auto host_policy_after(const policy_base<Policy>& policy) {
#if THRUST_EXT_HAS_CUDA
  if constexpr (is_cuda_policy<Policy>) {
    if (device_count() > 0) {
      cuda::check(cudaStreamSynchronize(thrust::cuda_cub::stream(detail::derived(policy))),
                  "thrust_ext: failed to synchronize");
    }
    return default_host_policy{};
  } else
#endif
  {
    return detail::derived(policy);
  }
}

}  // namespace detail

/// Starts a fill of every segment where it lives.
template <class T, class Value>
[[nodiscard]] event fill_async(detail::segmented_iterator<T> first, detail::segmented_iterator<T> last,
                               const Value& value) {
  return detail::start_fill(detail::default_host_policy{}, detail::output_pieces(first, last),
                            static_cast<T>(value));
}

template <class Range, class Value, detail::if_segmented_range<Range> = 0>
[[nodiscard]] event fill_async(Range&& range, const Value& value) {
  const auto first = detail::begin_of(range);
  return thrust_ext::fill_async(first, first + static_cast<std::ptrdiff_t>(range.size()), value);
}

/// Fills every segment where it lives, and returns the output's end.
///
///   thrust_ext::fill(d.begin() + 10, d.end() - 10, 7);
template <class Policy, class T, class Value>
auto fill(const detail::policy_base<Policy>& policy, detail::segmented_iterator<T> first,
          detail::segmented_iterator<T> last, const Value& value) {
  detail::start_fill(detail::host_policy_after(policy), detail::output_pieces(first, last),
                     static_cast<T>(value))
      .wait();
  return last;
}

template <class Policy, class Range, class Value, detail::if_segmented_range<Range> = 0>
auto fill(const detail::policy_base<Policy>& policy, Range&& range, const Value& value) {
  const auto first = detail::begin_of(range);
  return thrust_ext::fill(policy, first, first + static_cast<std::ptrdiff_t>(range.size()), value);
}

template <class T, class Value>
auto fill(detail::segmented_iterator<T> first, detail::segmented_iterator<T> last, const Value& value) {
  return thrust_ext::fill(detail::default_host_policy{}, first, last, value);
}

template <class Range, class Value, detail::if_segmented_range<Range> = 0>
auto fill(Range&& range, const Value& value) {
  return thrust_ext::fill(detail::default_host_policy{}, range, value);
}

/// Computes each result where its input lives, and moves it to the output: an iterator or a range, which
/// may be cut elsewhere and live elsewhere. Under CUDA the functor must be `__host__ __device__`.
///
///   thrust_ext::transform(d, other.begin() + 5, op);
template <class Policy, class In, class Output, class Op, detail::if_segmented<Output> = 0>
auto transform(const detail::policy_base<Policy>& policy, detail::segmented_iterator<In> first,
               detail::segmented_iterator<In> last, Output&& output, Op op) {
  detail::require_host_device_functor(op, detail::no_element<In>);
  const auto out = detail::begin_of(output);
  const detail::matched_pieces pieces(detail::input_pieces(first, last), out);
  detail::transform_pieces(detail::host_policy_after(policy), pieces, op);
  return transform_result<decltype(last), detail::plain_t<decltype(out)>>{last, out + (last - first)};
}

template <class Policy, class Range, class Output, class Op, detail::if_segmented_range<Range> = 0,
          detail::if_segmented<Output> = 0>
auto transform(const detail::policy_base<Policy>& policy, Range&& range, Output&& output, Op op) {
  const auto first = detail::begin_of(range);
  return thrust_ext::transform(policy, first, first + static_cast<std::ptrdiff_t>(range.size()), output, op);
}

template <class In, class Output, class Op, detail::if_segmented<Output> = 0>
auto transform(detail::segmented_iterator<In> first, detail::segmented_iterator<In> last, Output&& output,
               Op op) {
  return thrust_ext::transform(detail::default_host_policy{}, first, last, output, op);
}

template <class Range, class Output, class Op, detail::if_segmented_range<Range> = 0,
          detail::if_segmented<Output> = 0>
auto transform(Range&& range, Output&& output, Op op) {
  return thrust_ext::transform(detail::default_host_policy{}, range, output, op);
}

/// The same with two inputs, which must be cut and placed alike. Returns the output's end.
///
///   thrust_ext::transform(x, y, y, alpha * _1 + _2);
template <class Policy, class A, class B, class Output, class Op, detail::if_segmented_range<A> = 0,
          detail::if_segmented_range<B> = 0, detail::if_segmented<Output> = 0>
auto transform(const detail::policy_base<Policy>& policy, A&& a, B&& b, Output&& output, Op op) {
  detail::require_host_device_functor(op, detail::no_element<detail::element_of_t<A>>,
                                      detail::no_element<detail::element_of_t<B>>);
  const auto out = detail::begin_of(output);
  const detail::matched_pieces pieces(detail::input_pieces_of(a, b), out);
  detail::transform_pieces(detail::host_policy_after(policy), pieces, op);
  return out + static_cast<std::ptrdiff_t>(pieces.count);
}

template <class A, class B, class Output, class Op, detail::if_segmented_range<A> = 0,
          detail::if_segmented_range<B> = 0, detail::if_segmented<Output> = 0>
auto transform(A&& a, B&& b, Output&& output, Op op) {
  return thrust_ext::transform(detail::default_host_policy{}, a, b, output, op);
}

/// Copies a host range, given by forward iterators, into a segmented one. Returns the output's end.
template <class HostIterator, class T, std::enable_if_t<!detail::is_segmented<HostIterator>, int> = 0>
auto copy(HostIterator first, HostIterator last, detail::segmented_iterator<T> output) {
  auto end = output + std::distance(first, last);
  for (const segment<T>& piece : detail::output_pieces(output, end)) {
    const HostIterator next = std::next(first, static_cast<std::ptrdiff_t>(piece.size()));
    const detail::place_guard guard(piece.place());
    if (piece.place().is_host()) {
      std::copy(first, next, piece.data());
    } else if constexpr (THRUST_EXT_HAS_CUDA) {
      thrust::copy(first, next, piece.local().begin());
    }
    first = next;
  }
  return end;
}

/// Copies a segmented range out to a host iterator. Returns the output's end.
template <class T, class HostIterator, std::enable_if_t<!detail::is_segmented<HostIterator>, int> = 0>
HostIterator copy(detail::segmented_iterator<T> first, detail::segmented_iterator<T> last,
                  HostIterator output) {
  for (const segment<T>& piece : detail::pieces_of("input", first, last)) {
    const detail::place_guard guard(piece.place());
    if (piece.place().is_host()) {
      output = std::copy(piece.begin(), piece.end(), output);
    } else if constexpr (THRUST_EXT_HAS_CUDA) {
      output = thrust::copy(piece.local().begin(), piece.local().end(), output);
    }
  }
  return output;
}

THRUST_EXT_NAMESPACE_END
