// reduce, transform_reduce and inner_product.
#pragma once

#include <thrust_ext/algorithm/block_calls.h>
#include <thrust_ext/system/host/fold/reduce.h>
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/fold/fold.h>
#endif
#include <cuda/std/limits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// A plain `reduce` has no functor for its terms.
struct each_element : ::cuda::std::identity {};

template <>
inline constexpr expression of_functor<each_element>{};

template <class Executor, class T, class Combine, class Term>
constexpr host::sum_order order_of_sum() {
  constexpr operation kind = std::is_floating_point_v<T> && std::is_arithmetic_v<Term> &&
                                     !of_functor<Combine>.has(expression::unknown)
                                 ? of_functor<Combine>.kind
                                 : operation::other;
  return regroups_shared_sum<Executor, T, Combine, Term>            ? host::sum_order::any
         : Executor::stock_sums_in_order                            ? host::sum_order::as_stock
         : kind == operation::plus || kind == operation::multiplies ? host::sum_order::in_pairs
         : kind == operation::minimum || kind == operation::maximum ? host::sum_order::from_init
                                                                    : host::sum_order::in_blocks;
}

template <class System, class T, class Combine, class Input>
auto reduce_on_blocks(std::ptrdiff_t count, const T& init, const Combine& combine, const Input& terms) {
  using call = block_call<System, applies_program_code<Combine, Input>, T, Combine, Input>;
  constexpr host::sum_order order =
      detail::order_of_sum<typename System::executor, T, Combine, value_t<Input>>();
  const auto operands = [=](auto use) { return use(combine, detail::operand_of(terms)); };
  return detail::make_job<host::reductions<call, order>, why_not_block_inputs<Input>>(count, init, operands);
}

// Whether a reduction adds an array of integers, in a type that is as wide as an int and as its terms.
template <class T, class Combine, class Input>
constexpr bool sums_integers() {
  using term = value_t<Input>;
  if constexpr (std::is_integral_v<T> && std::is_integral_v<term>) {
    return is_plain_range<Input> && of_functor<Combine>.kind == operation::plus && operates_on<Combine, T> &&
           sizeof(T) >= detail::larger(sizeof(int), sizeof(term)) && sizeof(T) <= 8;
  } else {
    return false;
  }
}

template <class System, class T, class Combine, class Term, class... Inputs>
auto reduce_terms(std::ptrdiff_t count, const T& init, const Combine& combine, const Term& term,
                  const Inputs&... inputs) {
  if constexpr (!System::is_cuda && !has_blocks<System>) {
    return left<reason::algorithm>{};
  } else if constexpr (!System::is_cuda && std::is_same_v<Term, each_element>) {
    return detail::reduce_on_blocks<System>(count, init, combine, inputs...);
  } else if constexpr (!System::is_cuda && sizeof...(Inputs) == 1) {
    return detail::reduce_on_blocks<System>(count, init, combine, detail::transformed<T>(inputs..., term));
  } else if constexpr (!System::is_cuda) {
    using both = ::cuda::std::tuple<Inputs...>;
    return detail::reduce_on_blocks<System>(
        count, init, combine,
        detail::transformed<T>(thrust::zip_iterator<both>(both(inputs...)),
                               thrust::zip_function<Term>(term)));
  } else {
#if THRUST_EXT_HAS_CUDA
    constexpr bool is_plain = std::is_same_v<Term, each_element>;
    if constexpr (is_plain && (detail::sums_integers<T, Combine, Inputs>() && ...)) {
      return detail::make_job<cuda::integer_sums<T, value_t<Inputs>...>>(
          count, init, [=](auto use) { return use(combine, inputs..., detail::raw_pointer(inputs)...); });
    } else {
      using primitive = cuda::reductions<T, is_plain, (sizeof(value_t<Inputs>) + ...)>;
      return detail::make_job<primitive>(count, init,
                                         [=](auto use) { return use(combine, term, inputs...); });
    }
#endif
  }
}

template <class System>
struct algorithm<names::reduce, System> {
  template <class Input, class T, class Combine = stock_operators::plus<T>>
  static auto rewrite(Input first, Input last, T init, Combine combine = {}) {
    return detail::reduce_terms<System>(last - first, init, combine, each_element{}, first);
  }

  template <class Input>
  static auto rewrite(Input first, Input last) {
    if constexpr (is_number<value_t<Input>>) {
      return algorithm::rewrite(first, last, value_t<Input>(0));
    } else {
      return left<reason::element>{};
    }
  }
};

template <class System>
struct algorithm<names::transform_reduce, System> {
  template <class Input, class Term, class T, class Combine>
  static auto rewrite(Input first, Input last, Term term, T init, Combine combine) {
    return detail::reduce_terms<System>(last - first, init, combine, term, first);
  }
};

template <class System>
struct algorithm<names::inner_product, System> {
  template <class Input1, class Input2, class T, class Combine = stock_operators::plus<T>,
            class Product = stock_operators::multiplies<T>>
  static auto rewrite(Input1 first1, Input1 last1, Input2 first2, T init, Combine combine = {},
                      Product product = {}) {
    return detail::reduce_terms<System>(last1 - first1, init, combine, product, first1, first2);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
