// reduce, transform_reduce and inner_product.
#pragma once

#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/algorithm/search.h>
#include <thrust_ext/detail/folds.h>
#include <thrust_ext/system/host/fold/reduce.h>
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/fold/reduce.h>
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
auto reduce_on_blocks([[maybe_unused]] std::ptrdiff_t count, [[maybe_unused]] const T& init,
                      [[maybe_unused]] const Combine& combine, [[maybe_unused]] const Input& terms) {
  using call = block_call<System, true, 0, false, T, Combine, Input>;
  constexpr host::sum_order order =
      detail::order_of_sum<typename System::executor, T, Combine, value_t<Input>>();
  // Stock's sums vary from run to run on TBB, so there all are ours, and
  // have one order.
  constexpr bool fixes_order = order != host::sum_order::any && order != host::sum_order::as_stock;
  constexpr reason why =
      detail::first_of(why_not_block_inputs<Input>, fixes_order ? reason::none : call::gain.why);
  if constexpr (why != reason::none) {
    return left<why>{};
  } else {
    // On TBB, stock adds the blocks' sums in parallel too, which suits a
    // heavy operator on a short range.
    constexpr size_t least_count =
        fixes_order || System::executor::stock_sums_in_order ? 1 : call::gain.least_count;
    return detail::block_job<call, least_count, fixes_order>(
        count, init, [=](auto& /*policy*/, size_t elements, T& total) {
          constexpr functor_shape functor = call::functor;
          if (fixes_order && !host::suits_float_state(functor)) {
            return declined(reason::rounding);
          }
          if (fixes_order && System::executor::threads() == 1 && !detail::may_reorder()) {
            return declined(reason::order);  // Stock's sums do not vary there.
          }
          Combine own = combine;
          const auto shared = host::for_threads<typename System::executor, call::functor.is_known>(own);
          host::reduce<call, order>(elements, host::adder<T, plain_t<decltype(shared)>, false>{shared}, total,
                                    detail::operand_of(terms));
          return done("blocks");
        });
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
    if constexpr (!cuda::fits_result_page<T>) {
      return left<reason::element>{};
    } else {
      const auto run = [=](auto& policy, T& found) {
        return cuda::reduce_with_cub<std::is_same_v<Term, each_element>>(policy, count, found, combine, term,
                                                                         inputs...);
      };
      return detail::make_job<1>(count, (sizeof(value_t<Inputs>) + ...), init, run);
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
