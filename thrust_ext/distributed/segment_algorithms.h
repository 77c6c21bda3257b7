// The algorithms on spread ranges: a distributed_vector, a segmented_span, a segment or an mpi::vector.
#pragma once

#include <thrust/copy.h>
#include <thrust_ext/distributed/piece_sums.h>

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

// Each kind of spread range specialises this for its iterator. `others` are any second input.
template <class Iterator>
struct spread {};

template <class T>
struct spread<segmented_iterator<T>> {
  using iterator = segmented_iterator<T>;
  using default_policy = default_host_policy;

  template <class Policy>
  static void fill(const policy_base<Policy>& policy, iterator first, iterator last, const T& value) {
    detail::start_fill(detail::host_policy_after(policy), detail::output_pieces(first, last), value).wait();
  }

  template <class Policy, class Out, class Op, class... Others>
  static auto transform(const policy_base<Policy>& policy, iterator first, iterator last,
                        segmented_iterator<Out> out, Op op,
                        const subrange<segmented_iterator<Others>>&... others) {
    detail::require_host_device_functor(op, no_element<T>, no_element<Others>...);
    const matched_pieces pieces(detail::input_pieces(first, last, others...), out);
    detail::transform_pieces(detail::host_policy_after(policy), pieces, op);
    return out + (last - first);
  }

  template <class Policy, class Sum, class Combine, class Term, class... Others>
  static auto reduce(const policy_base<Policy>& policy, iterator first, iterator last, const Sum& init,
                     Combine combine, Term term, const subrange<segmented_iterator<Others>>&... others) {
    detail::require_host_device_functor(combine, no_element<Sum>, no_element<Sum>);
    detail::require_host_device_functor(term, no_element<T>, no_element<Others>...);
    const auto pieces = detail::input_pieces(first, last, others...);
    return detail::reduce_pieces<Sum>(detail::host_policy_after(policy), pieces, init, init, combine, term)
        .value_or(init);
  }
};

template <class Iterator>
using policy_of_iterator = typename spread<plain_t<Iterator>>::default_policy;

template <class Range, class Iterator = decltype(std::declval<Range&>().begin()),
          class = policy_of_iterator<Iterator>>
subrange<Iterator> whole(Range& range) {
  return {range.begin(), range.end()};
}

template <class T>
subrange<segmented_iterator<T>> whole(const segment<T>& only) {
  const segmented_span<T> span{only};
  return detail::whole(span);
}

template <class Range>
using iterator_of = decltype(detail::whole(std::declval<Range&>()).first);

template <class Range>
using policy_of_range = policy_of_iterator<iterator_of<Range>>;

// An output may be a range or an iterator.
template <class Range>
iterator_of<Range> begin_of(Range& range) {
  return detail::whole(range).first;
}

template <class Iterator, class = policy_of_iterator<Iterator>>
Iterator begin_of(const Iterator& first) {
  return first;
}

template <class Output>
using if_spread_output = decltype(detail::begin_of(std::declval<Output&>()), 0);

}  // namespace detail

/// Starts a fill of every segment where it lives.
template <class T, class Value>
[[nodiscard]] event fill_async(detail::segmented_iterator<T> first, detail::segmented_iterator<T> last,
                               const Value& value) {
  return detail::start_fill(detail::default_host_policy{}, detail::output_pieces(first, last),
                            static_cast<T>(value));
}

template <class Range, class Value, std::enable_if_t<detail::is_segmented<detail::plain_t<Range>>, int> = 0>
[[nodiscard]] event fill_async(Range&& range, const Value& value) {
  const auto all = detail::whole(range);
  return thrust_ext::fill_async(all.first, all.last, value);
}

/// Fills each part where it lives, and returns the output's end.
///
///   thrust_ext::fill(d.begin() + 10, d.end() - 10, 7);
template <class Policy, class Iterator, class Value, class = detail::policy_of_iterator<Iterator>>
auto fill(const detail::policy_base<Policy>& policy, Iterator first, Iterator last, const Value& value) {
  detail::spread<Iterator>::fill(policy, first, last, static_cast<typename Iterator::value_type>(value));
  return last;
}

template <class Policy, class Range, class Value, class = detail::policy_of_range<Range>>
auto fill(const detail::policy_base<Policy>& policy, Range&& range, const Value& value) {
  const auto all = detail::whole(range);
  return thrust_ext::fill(policy, all.first, all.last, value);
}

template <template <class> class Iterator, class T, class Value,
          class Policy = detail::policy_of_iterator<Iterator<T>>>
auto fill(Iterator<T> first, Iterator<T> last, const Value& value) {
  return thrust_ext::fill(Policy{}, first, last, value);
}

template <class Range, class Value, class Policy = detail::policy_of_range<Range>>
auto fill(Range&& range, const Value& value) {
  return thrust_ext::fill(Policy{}, range, value);
}

/// Computes each result where its input lives, and moves it to the output: an iterator or a range, which
/// may be cut elsewhere and live elsewhere. Under CUDA, a functor of segments must be `__host__ __device__`.
/// If the functor throws on one rank, every rank throws.
///
///   thrust_ext::transform(d, other.begin() + 5, op);
template <class Policy, class Iterator, class Output, class Op, class = detail::policy_of_iterator<Iterator>,
          detail::if_spread_output<Output> = 0>
auto transform(const detail::policy_base<Policy>& policy, Iterator first, Iterator last, Output&& output,
               Op op) {
  auto end = detail::spread<Iterator>::transform(policy, first, last, detail::begin_of(output), op);
  return transform_result<Iterator, decltype(end)>{last, end};
}

template <class Policy, class Range, class Output, class Op, class = detail::policy_of_range<Range>,
          detail::if_spread_output<Output> = 0>
auto transform(const detail::policy_base<Policy>& policy, Range&& range, Output&& output, Op op) {
  const auto all = detail::whole(range);
  return thrust_ext::transform(policy, all.first, all.last, output, op);
}

template <template <class> class Iterator, class T, class Output, class Op,
          class Policy = detail::policy_of_iterator<Iterator<T>>, detail::if_spread_output<Output> = 0>
auto transform(Iterator<T> first, Iterator<T> last, Output&& output, Op op) {
  return thrust_ext::transform(Policy{}, first, last, output, op);
}

template <class Range, class Output, class Op, class Policy = detail::policy_of_range<Range>,
          detail::if_spread_output<Output> = 0>
auto transform(Range&& range, Output&& output, Op op) {
  return thrust_ext::transform(Policy{}, range, output, op);
}

/// The same with two inputs, which must be cut and placed alike. Returns the output's end.
///
///   thrust_ext::transform(x, y, y, alpha * _1 + _2);
template <class Policy, class A, class B, class Output, class Op, class = detail::policy_of_range<A>,
          class = detail::policy_of_range<B>, detail::if_spread_output<Output> = 0>
auto transform(const detail::policy_base<Policy>& policy, A&& a, B&& b, Output&& output, Op op) {
  const auto all = detail::whole(a);
  return detail::spread<detail::iterator_of<A>>::transform(policy, all.first, all.last,
                                                           detail::begin_of(output), op, detail::whole(b));
}

template <class A, class B, class Output, class Op, class Policy = detail::policy_of_range<A>,
          class = detail::policy_of_range<B>, detail::if_spread_output<Output> = 0>
auto transform(A&& a, B&& b, Output&& output, Op op) {
  return thrust_ext::transform(Policy{}, a, b, output, op);
}

/// Combines `init` and `transform_op` of each element with `reduce_op`, which must be associative and
/// commutative. The result is the same on every run, and on every rank.
///
///   const double squares = thrust_ext::transform_reduce(r, 0.0, cuda::std::plus<>{}, _1 * _1);
template <class Policy, class Range, class T, class Reduce, class Transform,
          class = detail::policy_of_range<Range>>
auto transform_reduce(const detail::policy_base<Policy>& policy, Range&& range, T init, Reduce reduce_op,
                      Transform transform_op) {
  const auto all = detail::whole(range);
  return detail::spread<detail::iterator_of<Range>>::reduce(policy, all.first, all.last, init, reduce_op,
                                                            transform_op);
}

template <class Range, class T, class Reduce, class Transform, class Policy = detail::policy_of_range<Range>>
auto transform_reduce(Range&& range, T init, Reduce reduce_op, Transform transform_op) {
  return thrust_ext::transform_reduce(Policy{}, range, init, reduce_op, transform_op);
}

/// The same for the elements themselves.
template <class Policy, class Range, class T, class Op = ::cuda::std::plus<>,
          class = detail::policy_of_range<Range>>
auto reduce(const detail::policy_base<Policy>& policy, Range&& range, T init, Op op = {}) {
  return thrust_ext::transform_reduce(policy, range, init, op, ::cuda::std::identity{});
}

template <class Range, class T, class Op = ::cuda::std::plus<>, class Policy = detail::policy_of_range<Range>>
auto reduce(Range&& range, T init, Op op = {}) {
  return thrust_ext::reduce(Policy{}, range, init, op);
}

/// Adds the products of two ranges to `init`. They must be as long as each other, and distributed alike.
template <class Policy, class A, class B, class T, class = detail::policy_of_range<A>,
          class = detail::policy_of_range<B>>
auto inner_product(const detail::policy_base<Policy>& policy, A&& a, B&& b, T init) {
  const auto all = detail::whole(a);
  return detail::spread<detail::iterator_of<A>>::reduce(policy, all.first, all.last, init,
                                                        ::cuda::std::plus<>{}, ::cuda::std::multiplies<>{},
                                                        detail::whole(b));
}

template <class A, class B, class T, class Policy = detail::policy_of_range<A>,
          class = detail::policy_of_range<B>>
auto inner_product(A&& a, B&& b, T init) {
  return thrust_ext::inner_product(Policy{}, a, b, init);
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
