// The iterators that compute their elements: counters and constants.
#pragma once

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
