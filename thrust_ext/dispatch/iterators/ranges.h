// The iterators that are built on no others: contiguous ranges, counters and constants.
#pragma once

#include <cuda/std/__iterator/iterator_traits.h>
#include <thrust/detail/raw_reference_cast.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/iterator_traits.h>
#include <thrust/type_traits/is_contiguous_iterator.h>
#include <thrust_ext/detail/verdict.h>
#include <type_traits>
#include <utility>

#if THRUST_EXT_HAS_CUDA_ITERATORS
#include <cuda/__iterator/constant_iterator.h>
#include <cuda/__iterator/counting_iterator.h>
#endif

THRUST_NAMESPACE_BEGIN
template <typename, typename, typename>
class constant_iterator;
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Not unwrap_contiguous_iterator, which is a hard error for retagged iterators on new CCCL.
template <class Iterator>
using raw_reference_t = decltype(thrust::raw_reference_cast(*std::declval<Iterator&>()));

template <class Iterator>
using element_t = std::remove_reference_t<raw_reference_t<Iterator>>;

// Before CCCL 3.0, a program may describe its iterator to Thrust's traits alone.
#if THRUST_EXT_HAS_THRUST_ITERATOR_TRAITS
using THRUST_NS_QUALIFIER::iterator_traits;
#else
using ::cuda::std::iterator_traits;
#endif

template <class Iterator>
using value_t = typename iterator_traits<Iterator>::value_type;
template <class Iterator>
using difference_t = typename iterator_traits<Iterator>::difference_type;

template <class Iterator>
constexpr reason find_why_not_plain() {
  if constexpr (!thrust::is_contiguous_iterator<Iterator>::value) {
    return reason::iterator;
  } else {
    return detail::first_of(
        detail::unless(std::is_lvalue_reference_v<raw_reference_t<Iterator>>, reason::iterator),
        detail::unless(is_plain_element<element_t<Iterator>>, reason::element));
  }
}

template <class Iterator>
inline constexpr reason why_not_plain = detail::find_why_not_plain<Iterator>();

template <class Iterator>
inline constexpr bool is_plain_range = why_not_plain<Iterator> == reason::none;

template <class Iterator>
constexpr bool find_is_array() {
  if constexpr (why_not_plain<Iterator> == reason::element) {
    return !std::is_volatile_v<element_t<Iterator>> && !std::is_array_v<element_t<Iterator>>;
  } else {
    return is_plain_range<Iterator>;
  }
}

// A contiguous range, whose elements may have constructors of their own.
template <class Iterator>
inline constexpr bool is_array = detail::find_is_array<Iterator>();

// Dereferences the iterator, so the range must not be empty.
THRUST_EXT_NO_EXEC_CHECK
template <class Iterator>
THRUST_EXT_HOST_DEVICE element_t<Iterator>* raw_pointer(Iterator iterator) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return iterator;
  } else {
    return __builtin_addressof(thrust::raw_reference_cast(*iterator));
  }
}

// Left to stock: counting in floating point, where adding 1 many times may differ from adding it once, and
// counting with a stride, where the distance between two iterators is not the number of elements.
template <class Iterator>
inline constexpr bool is_counter = false;
template <class T, class System, class Traversal, class Difference>
inline constexpr bool is_counter<thrust::counting_iterator<T, System, Traversal, Difference>> =
    std::is_integral_v<T>;
template <>
inline constexpr bool is_counter<index_operand> = true;

template <class Iterator>
inline constexpr bool is_constant = false;
THRUST_EXT_ALLOW_DEPRECATED_BEGIN
template <class T, class... Rest>
inline constexpr bool is_constant<thrust::constant_iterator<T, Rest...>> = std::is_trivially_copyable_v<T>;
THRUST_EXT_ALLOW_DEPRECATED_END

#if THRUST_EXT_HAS_CUDA_ITERATORS
template <class T>
inline constexpr bool is_counter<::cuda::counting_iterator<T>> = std::is_integral_v<T>;
template <class T, class Index>
inline constexpr bool is_constant<::cuda::constant_iterator<T, Index>> = std::is_trivially_copyable_v<T>;
#endif

template <class Iterator>
inline constexpr bool is_computed = is_counter<Iterator> || is_constant<Iterator>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
