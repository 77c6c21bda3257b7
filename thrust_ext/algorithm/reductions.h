// reduce, transform_reduce and inner_product, on CUDA. The host's are stock's.
#pragma once

#include <thrust_ext/dispatch/algorithms.h>

#if !THRUST_EXT_HAS_CUDA
THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// These give THRUST_EXT_EXPLAIN its reason.
template <class Policy, class... Arguments>
struct implementation<names::reduce, Policy, Arguments...> : need<reason::policy, std::false_type> {};
template <class Policy, class... Arguments>
struct implementation<names::transform_reduce, Policy, Arguments...> : need<reason::policy, std::false_type> {
};
template <class Policy, class... Arguments>
struct implementation<names::inner_product, Policy, Arguments...> : need<reason::policy, std::false_type> {};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
#else
#include <thrust/detail/seq.h>
#include <thrust_ext/algorithm/fold.h>
#include <thrust_ext/detail/fold/sum_fold.h>
#include <thrust_ext/dispatch/operators.h>
#include <thrust_ext/system/cuda/cub_reduce.h>

#include <cuda/std/limits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(inner_product, A, A, B, C);
THRUST_EXT_DECLARE_DECOYS(inner_product, A, A, B, C, D, E);
THRUST_EXT_DEFINE_PROBE(inner_product);
}  // namespace probe
THRUST_EXT_DEFINE_STOCK_CALL(reduce)
THRUST_EXT_DEFINE_STOCK_CALL(transform_reduce)

constexpr bool is_commutative(operation kind) {
  return kind != operation::other && kind != operation::less && kind != operation::greater;
}

template <class Total, operation Kind>
inline constexpr Total neutral_for = Kind == operation::multiplies ? Total{1}
                                     : Kind == operation::bit_and  ? static_cast<Total>(-1)
                                     : Kind == operation::minimum  ? ::cuda::std::numeric_limits<Total>::max()
                                     : Kind == operation::maximum  ? ::cuda::std::numeric_limits<Total>::min()
                                                                   : Total{0};

template <class T, class Combine, class Term, class... Inputs>
struct combines_integers {
  using traits = functor_traits<T, Term, element_t<Inputs>*...>;
  static constexpr bool value = traits::is_known && !traits::uses_floats &&
                                detail::is_commutative(operation_of<Combine>) &&
                                !of_functor<Combine>.has(expression::floats | expression::unknown);
};

// A plain `reduce` has no functor for its terms.
struct each_element : ::cuda::std::identity {};
template <>
inline constexpr expression of_functor<each_element>{};

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class T, class Combine, class Term, class... Inputs>
THRUST_EXT_HOST_DEVICE T fold_integers(const char* algorithm, Policy& policy, std::ptrdiff_t count, T init,
                                       Combine combine, Term term, Inputs... inputs) {
  // CUB's own accumulator.
  using total_type = plain_t<call_result_t<Combine, T, call_result_t<Term, element_t<Inputs>&...>>>;
  if (count <= 0) {
    detail::finish_empty_sum(policy, count);
    return init;
  }
  total_type total = neutral_for<total_type, operation_of<Combine>>;
  sum_fold<functor_traits<T, Term, element_t<Inputs>*...>, total_type, Combine, Term> fold{
      {}, total, combine, term};
  detail::try_fold(algorithm, policy, total, count, fold, inputs...);
  return static_cast<T>(detail::call(combine, init, total));
}

// What stock does when a kernel calls it.
THRUST_EXT_NO_EXEC_CHECK
template <class T, class Combine, class Term, class First, class... Others>
THRUST_EXT_HOST_DEVICE T reduce_in_thread(First first, First last, T init, Combine combine,
                                          [[maybe_unused]] Term term, Others... others) {
  thrust::detail::seq_t sequential;
  if constexpr (std::is_same_v<Term, each_element>) {
    return lookup::stock_reduce(sequential, first, last, init, combine);
  } else if constexpr (sizeof...(Others) == 0) {
    return lookup::stock_transform_reduce(sequential, first, last, term, init, combine);
  } else {
    return lookup::stock_reduce(sequential, detail::products_of(first, others..., term),
                                detail::products_of(last, (others + (last - first))..., term), init, combine);
  }
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class T, class Combine, class Term, class First, class... Others>
THRUST_EXT_HOST_DEVICE T reduce_terms(const char* algorithm, Policy& policy, First first, First last, T init,
                                      Combine combine, Term term, Others... others) {
  const auto count = static_cast<std::ptrdiff_t>(last - first);
  if constexpr (std::conjunction_v<is_plain_range<First>, is_plain_range<Others>...,
                                   combines_integers<T, Combine, Term, First, Others...>>) {
    return detail::fold_integers(algorithm, policy, count, init, combine, term, first, others...);
  } else {
    if (!THRUST_EXT_ON_HOST) {
      if constexpr (!THRUST_EXT_ON_HOST) {
        return detail::reduce_in_thread(first, last, init, combine, term, others...);
      }
    }
    if constexpr (std::is_same_v<Term, each_element>) {
      return detail::cub_reduce(algorithm, policy, first, count, init, combine);
    } else if constexpr (sizeof...(Others) == 0) {
      return detail::cub_reduce(algorithm, policy, first, count, init, combine, term);
    } else {
      return detail::cub_reduce(algorithm, policy, detail::products_of(first, others..., term), count, init,
                                combine);
    }
  }
}

template <class Policy, class Input, class T, class Combine, class... NoUserOverloads>
using may_reduce = std::conjunction<need<reason::policy, std::bool_constant<runs_on_cuda<Policy>>>,
                                    need<reason::element, std::bool_constant<cuda::fits_result_page<T>>>,
                                    need<reason::overload, NoUserOverloads...,
                                         probe::no_user_reduce<void, Policy, Input, Input, T, Combine>>>;

template <class Policy, class Input, class T, class Combine>
struct implementation<names::reduce, Policy, Input, Input, T, Combine>
    : may_reduce<Policy, Input, T, Combine> {
  THRUST_EXT_INLINE_MEMBER T run(Policy& policy, Input first, Input last, T init, Combine combine) {
    return detail::reduce_terms("reduce", policy, first, last, init, combine, each_element{});
  }
};

template <class Policy, class Input, class T>
struct implementation<names::reduce, Policy, Input, Input, T>
    : may_reduce<Policy, Input, T, stock_operators::plus<T>,
                 probe::no_user_reduce<void, Policy, Input, Input, T>> {
  THRUST_EXT_INLINE_MEMBER T run(Policy& policy, Input first, Input last, T init) {
    return detail::reduce_terms("reduce", policy, first, last, init, stock_operators::plus<T>{},
                                each_element{});
  }
};

template <class Policy, class Input>
struct implementation<names::reduce, Policy, Input, Input>
    : std::conjunction<implementation<names::reduce, Policy, Input, Input, value_t<Input>>,
                       need<reason::overload, probe::no_user_reduce<void, Policy, Input, Input>>> {
  THRUST_EXT_INLINE_MEMBER auto run(Policy& policy, Input first, Input last) {
    return implementation<names::reduce, Policy, Input, Input, value_t<Input>>::run(policy, first, last,
                                                                                    value_t<Input>(0));
  }
};

template <class Policy, class Input, class Term, class T, class Combine>
struct implementation<names::transform_reduce, Policy, Input, Input, Term, T, Combine>
    : may_reduce<Policy, Input, T, Combine,
                 probe::no_user_transform_reduce<void, Policy, Input, Input, Term, T, Combine>> {
  THRUST_EXT_INLINE_MEMBER T run(Policy& policy, Input first, Input last, Term term, T init,
                                 Combine combine) {
    return detail::reduce_terms("transform_reduce", policy, first, last, init, combine, term);
  }
};

template <class Policy, class Input1, class Input2, class T, class Combine, class Product>
struct implementation<names::inner_product, Policy, Input1, Input1, Input2, T, Combine, Product>
    : may_reduce<Policy, Input1, T, Combine,
                 probe::no_user_inner_product<void, Policy, Input1, Input1, Input2, T, Combine, Product>> {
  THRUST_EXT_INLINE_MEMBER T run(Policy& policy, Input1 first1, Input1 last1, Input2 first2, T init,
                                 Combine combine = {}, Product product = {}) {
    return detail::reduce_terms("inner_product", policy, first1, last1, init, combine, product, first2);
  }
};

template <class Policy, class Input1, class Input2, class T>
struct implementation<names::inner_product, Policy, Input1, Input1, Input2, T>
    : also<implementation<names::inner_product, Policy, Input1, Input1, Input2, T, stock_operators::plus<T>,
                          stock_operators::multiplies<T>>,
           need<reason::overload, probe::no_user_inner_product<void, Policy, Input1, Input1, Input2, T>>> {};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
#endif
