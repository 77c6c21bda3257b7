// adjacent_difference of numbers, with a known functor, into another range.
#pragma once

#include <thrust_ext/algorithm/rewrite.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(adjacent_difference, A, A, B);
THRUST_EXT_DECLARE_SYSTEM_DECOYS(adjacent_difference, A, A, B, C);
THRUST_EXT_DEFINE_PROBE(adjacent_difference);
}  // namespace probe

// A second launch for the first element would cost more than this test does.
template <class T, class Op>
struct difference_from_previous : unfetched_on_stock, has_buffer_on_stock {
  const T* first;
  Op op;

  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE T operator()(const T& element) {
    return &element == first ? element : static_cast<T>(op(element, (&element)[-1]));
  }
};

template <class T, class Op>
inline constexpr expression of_functor<difference_from_previous<T, Op>> = of_functor<Op>;

// On CUDA, stock passes even the first element through the type of the functor's result.
template <class T, class Op>
struct returns_element
    : std::disjunction<std::is_same<plain_t<call_result_t<Op, const T&, const T&>>, T>,
                       std::is_same<plain_t<call_result_t<Op, const T&, const T&>>, decltype(T{} - T{})>> {};

template <class Policy, class Input, class Output, class Op>
struct may_rewrite<names::adjacent_difference, Policy, Input, Input, Output, Op>
    : std::conjunction<in_parallel<Policy>, is_plain_range<Input>, is_plain_range<Output>,
                       holds_numbers<Input>,
                       need<reason::element, std::is_same<value_t<Input>, value_t<Output>>>,
                       need<reason::functor, std::bool_constant<!of_functor<Op>.has(expression::unknown)>,
                            returns_element<value_t<Input>, Op>>,
                       need<reason::overload, probe::no_user_map<Policy, Output, Op, Input, Input>,
                            probe::no_user_adjacent_difference<void, Policy, Input, Input, Output, Op>>> {};

template <class Policy, class Input, class Output>
struct may_rewrite<names::adjacent_difference, Policy, Input, Input, Output>
    : may_rewrite<names::adjacent_difference, Policy, Input, Input, Output,
                  ::cuda::std::minus<value_t<Input>>> {};

template <class AsMap, class Input, class Output, class Op = ::cuda::std::minus<value_t<Input>>>
auto rewrite(names::adjacent_difference* /*name*/, AsMap as_map, Input first, Input last, Output output,
             Op op = {}) {
  using T = value_t<Input>;
  const std::ptrdiff_t count = last - first;
  const T* const in = count > 1 ? detail::raw_pointer(first) : nullptr;
  const bool is_apart =
      count > 1 && !detail::overlap(in, detail::raw_pointer(output), static_cast<size_t>(count));
  if constexpr (AsMap::is_on_cuda) {
    return as_map(output, counted{is_apart ? count : 0}, output,
                  difference_from_previous<T, Op>{{}, {}, in, op}, first);
  } else {
    const std::ptrdiff_t done = is_apart ? 1 : 0;
    if (is_apart) {
      *detail::raw_pointer(output) = *in;
    }
    return as_map(output + done, counted{is_apart ? count - 1 : 0}, output + done, op, first + done, first);
  }
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(adjacent_difference);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
