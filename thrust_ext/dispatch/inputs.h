// Which input iterators a transform can read, and as what source.
#pragma once

#include <thrust_ext/detail/sources.h>
#include <thrust_ext/dispatch/ranges.h>

#include <thrust/iterator/counting_iterator.h>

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

// Counting in floating point is left to stock, where adding 1 many times may differ from adding it once.
template <class Iterator, class = void>
struct is_computed : std::false_type {};

template <class T, class... Rest>
struct is_computed<thrust::counting_iterator<T, Rest...>> : std::is_integral<T> {};

THRUST_EXT_ALLOW_DEPRECATED_BEGIN
template <class T, class... Rest>
struct is_computed<thrust::constant_iterator<T, Rest...>> : std::is_trivially_copyable<T> {};
THRUST_EXT_ALLOW_DEPRECATED_END

#if THRUST_EXT_HAS_CUDA_ITERATORS
template <class T>
struct is_computed<::cuda::counting_iterator<T>> : std::is_integral<T> {};

template <class T, class Index>
struct is_computed<::cuda::constant_iterator<T, Index>> : std::is_trivially_copyable<T> {};
#endif

template <class Iterator>
using is_readable = std::disjunction<is_computed<Iterator>, is_plain_range<Iterator>>;

// The range must not be empty.
template <class Iterator>
THRUST_EXT_HOST_DEVICE auto source_of(const Iterator& first) {
  if constexpr (is_computed<Iterator>::value) {
    return computed_source<Iterator>{first};
  } else {
    return raw_pointer(first);
  }
}

template <class Iterator>
using source_t = decltype(source_of(std::declval<Iterator>()));

}  // namespace detail
THRUST_EXT_NAMESPACE_END
