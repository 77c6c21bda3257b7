// reduce, transform_reduce and inner_product, of segmented ranges and of vectors spread over ranks.
#pragma once

#include <thrust_ext/distributed/piece_sums.h>
#include <thrust_ext/distributed/segment_algorithms.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Each kind of range that can be reduced specialises this, with a `default_policy` and a function
// `reduce(policy, init, combine, term, ranges...)`.
template <class Range, class = void>
struct reducer {};

template <class Range>
struct reducer<Range, std::void_t<if_segmented_range<Range>>> {
  using default_policy = default_host_policy;

  template <class Policy, class T, class Combine, class Term, class... Ranges>
  static auto reduce(const policy_base<Policy>& policy, const T& init, Combine combine, Term term,
                     Ranges&... ranges) {
    detail::require_host_device_functor(combine, no_element<T>, no_element<T>);
    detail::require_host_device_functor(term, no_element<element_of_t<Ranges>>...);
    const auto pieces = detail::input_pieces_of(ranges...);
    return detail::reduce_pieces<T>(detail::host_policy_after(policy), pieces, init, init, combine, term)
        .value_or(init);
  }
};

template <class Range>
using default_policy_for = typename reducer<plain_t<Range>>::default_policy;

}  // namespace detail

/// Combines `init` and `transform_op` of each element with `reduce_op`, which must be associative and
/// commutative. The result is the same on every run, and on every rank.
///
///   const double squares = thrust_ext::transform_reduce(r, 0.0, cuda::std::plus<>{}, _1 * _1);
template <class Policy, class Range, class T, class Reduce, class Transform,
          class = detail::default_policy_for<Range>>
auto transform_reduce(const detail::policy_base<Policy>& policy, Range&& range, T init, Reduce reduce_op,
                      Transform transform_op) {
  return detail::reducer<detail::plain_t<Range>>::reduce(policy, init, reduce_op, transform_op, range);
}

template <class Range, class T, class Reduce, class Transform,
          class Policy = detail::default_policy_for<Range>>
auto transform_reduce(Range&& range, T init, Reduce reduce_op, Transform transform_op) {
  return thrust_ext::transform_reduce(Policy{}, range, init, reduce_op, transform_op);
}

/// The same for the elements themselves.
template <class Policy, class Range, class T, class Op = ::cuda::std::plus<>,
          class = detail::default_policy_for<Range>>
auto reduce(const detail::policy_base<Policy>& policy, Range&& range, T init, Op op = {}) {
  return thrust_ext::transform_reduce(policy, range, init, op, ::cuda::std::identity{});
}

template <class Range, class T, class Op = ::cuda::std::plus<>,
          class Policy = detail::default_policy_for<Range>>
auto reduce(Range&& range, T init, Op op = {}) {
  return thrust_ext::reduce(Policy{}, range, init, op);
}

/// Adds the products of two ranges to `init`. They must be as long as each other, and distributed alike.
template <class Policy, class A, class B, class T, class = detail::default_policy_for<A>,
          class = detail::default_policy_for<B>>
auto inner_product(const detail::policy_base<Policy>& policy, A&& a, B&& b, T init) {
  return detail::reducer<detail::plain_t<A>>::reduce(policy, init, ::cuda::std::plus<>{},
                                                     ::cuda::std::multiplies<>{}, a, b);
}

template <class A, class B, class T, class Policy = detail::default_policy_for<A>,
          class = detail::default_policy_for<B>>
auto inner_product(A&& a, B&& b, T init) {
  return thrust_ext::inner_product(Policy{}, a, b, init);
}

THRUST_EXT_NAMESPACE_END
