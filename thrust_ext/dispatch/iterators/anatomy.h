// How the nested iterators of Thrust and libcu++ are built on other iterators.
#pragma once

#include <cuda/std/__iterator/reverse_iterator.h>
#include <thrust_ext/dispatch/functors/expressions.h>
#include <cuda/std/tuple>

#if THRUST_EXT_HAS_CUDA_ITERATORS
#include <cuda/__iterator/discard_iterator.h>
#include <cuda/__iterator/permutation_iterator.h>
#include <cuda/__iterator/transform_iterator.h>
#include <cuda/__iterator/transform_output_iterator.h>
#endif
#if THRUST_EXT_HAS_CUDA_ZIP
#include <cuda/__iterator/zip_function.h>
#include <cuda/__iterator/zip_iterator.h>
#endif

// clang-format off
THRUST_NAMESPACE_BEGIN
template <typename> class discard_iterator;
template <typename, typename> class permutation_iterator;
template <class, class, class, class> class transform_iterator;
template <typename, typename> class transform_output_iterator;
template <typename> class zip_function;
template <typename> class zip_iterator;
#if THRUST_EXT_HAS_THRUST_REVERSE_ITERATOR
template <typename> class reverse_iterator;
#endif
THRUST_NAMESPACE_END
// clang-format on

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class... Types>
struct type_list {
  static constexpr size_t size = sizeof...(Types);
};

template <class... Ts>
inline constexpr expression of_type<::cuda::std::tuple<Ts...>> = (of_type<Ts> + ... + expression{});
template <class First, class Second>
inline constexpr expression of_type<::cuda::std::pair<First, Second>> = of_type<First> + of_type<Second>;

enum class nesting : std::uint8_t { none, zip, transform, transform_output, permutation, reverse, discard };

// `Parts` are the iterators underneath, which move when this one does. `Op` is the functor that it applies.
template <nesting Kind, class Op, class... Parts>
struct built_on {
  static constexpr nesting kind = Kind;
  using functor = Op;
  using parts = type_list<Parts...>;

  THRUST_EXT_NO_EXEC_CHECK
  template <size_t, class Iterator>
  THRUST_EXT_HOST_DEVICE static const auto& part(const Iterator& iterator) {
    return iterator.base();
  }
};

template <nesting Kind, class... Parts>
using wraps = built_on<Kind, ::cuda::std::identity, Parts...>;

template <class Iterator>
struct anatomy : wraps<nesting::none> {};

template <class System>
struct anatomy<thrust::discard_iterator<System>> : wraps<nesting::discard> {};

template <class Elements, class Indices>
struct anatomy<thrust::permutation_iterator<Elements, Indices>> : wraps<nesting::permutation, Indices> {};

template <class Op, class Base, class Reference, class Value>
struct anatomy<thrust::transform_iterator<Op, Base, Reference, Value>>
    : built_on<nesting::transform, Op, Base> {};

template <class Op, class Base>
struct anatomy<thrust::transform_output_iterator<Op, Base>> : built_on<nesting::transform_output, Op, Base> {
};

template <class... Parts>
struct anatomy<thrust::zip_iterator<::cuda::std::tuple<Parts...>>> : wraps<nesting::zip, Parts...> {
  template <size_t Index, class Iterator>
  THRUST_EXT_HOST_DEVICE static const auto& part(const Iterator& iterator) {
    return ::cuda::std::get<Index>(iterator.get_iterator_tuple());
  }
};

template <class Base>
struct anatomy<::cuda::std::reverse_iterator<Base>> : wraps<nesting::reverse, Base> {
  // `base()` returns a copy, and the standard names the protected member.
  struct opened : ::cuda::std::reverse_iterator<Base> {
    THRUST_EXT_HOST_DEVICE static constexpr auto member() { return &opened::current; }
  };

  template <size_t, class Iterator>
  THRUST_EXT_HOST_DEVICE static const Base& part(const Iterator& iterator) {
    return iterator.*opened::member();
  }
};

template <class Op>
inline constexpr expression of_functor<thrust::zip_function<Op>> = of_functor<Op> + expression{};

#if THRUST_EXT_HAS_THRUST_REVERSE_ITERATOR
template <class Base>
struct anatomy<thrust::reverse_iterator<Base>> : wraps<nesting::reverse, Base> {};
#endif

#if THRUST_EXT_HAS_CUDA_ITERATORS
template <>
struct anatomy<::cuda::discard_iterator> : wraps<nesting::discard> {};

template <class Elements, class Indices>
struct anatomy<::cuda::permutation_iterator<Elements, Indices>> : wraps<nesting::permutation, Indices> {
  template <size_t, class Iterator>
  THRUST_EXT_HOST_DEVICE static const Indices& part(const Iterator& iterator) {
    return iterator.__index();
  }
};

template <class Op, class Base>
struct anatomy<::cuda::transform_iterator<Op, Base>> : built_on<nesting::transform, Op, Base> {};

template <class Op, class Base>
struct anatomy<::cuda::transform_output_iterator<Op, Base>> : built_on<nesting::transform_output, Op, Base> {
};
#endif

#if THRUST_EXT_HAS_CUDA_ZIP
template <class... Parts>
struct anatomy<::cuda::zip_iterator<Parts...>> : wraps<nesting::zip, Parts...> {
  template <size_t Index, class Iterator>
  THRUST_EXT_HOST_DEVICE static const auto& part(const Iterator& iterator) {
    return ::cuda::std::get<Index>(iterator.__iterators());
  }
};

template <class Op>
inline constexpr expression of_functor<::cuda::zip_function<Op>> = of_functor<Op> + expression{};
#endif

template <class Iterator>
inline constexpr nesting nesting_of = anatomy<Iterator>::kind;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
