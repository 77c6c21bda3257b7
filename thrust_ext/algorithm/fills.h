// The overloads of the fill algorithms that Thrust finds by argument-dependent lookup.
#pragma once

#include <thrust/fill.h>
#include <thrust_ext/dispatch/ranges.h>
#include <thrust_ext/dispatch/systems.h>
#include <thrust_ext/dispatch/user_overloads.h>
#include <thrust_ext/system/cpp/host_fill.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/cuda_fill.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(fill, A, A, const B&);
THRUST_EXT_DECLARE_DECOYS(fill_n, A, C, const B&);
THRUST_EXT_DECLARE_DECOYS(uninitialized_fill, A, A, const B&);
THRUST_EXT_DECLARE_DECOYS(uninitialized_fill_n, A, C, const B&);
THRUST_EXT_DEFINE_PROBE(fill);
THRUST_EXT_DEFINE_PROBE(fill_n);
THRUST_EXT_DEFINE_PROBE(uninitialized_fill);
THRUST_EXT_DEFINE_PROBE(uninitialized_fill_n);
}  // namespace probe

// True where converting the value once and copying its bytes is what assigning or constructing each
// element would do.
template <class T, class Value>
inline constexpr bool fills_as_bytes =
    sizeof(T) <= max_pattern_element_bytes && std::is_trivially_assignable_v<T&, const Value&> &&
    std::is_trivially_assignable_v<T&, Value> && std::is_trivially_constructible_v<T, const Value&> &&
    (std::is_same_v<T, Value> || std::is_null_pointer_v<Value> ||
     (std::is_arithmetic_v<T> && !std::is_volatile_v<Value> &&
      (std::is_arithmetic_v<Value> || std::is_enum_v<Value>)));

template <class Iterator, class Value>
struct range_fills_as_bytes : std::bool_constant<fills_as_bytes<element_t<Iterator>, Value>> {};

// Stock builds the four algorithms on one another, so a user's overload of any keeps us out of all.
template <class Policy, class Iterator, class Value, class Size = std::ptrdiff_t>
using if_fill_is_ours =
    if_all<is_served<Policy>, std::is_integral<Size>, is_plain_range<Iterator>,
           range_fills_as_bytes<Iterator, Value>,
           probe::no_user_fill<void, Policy, Iterator, Iterator, const Value>,
           probe::no_user_fill_n<void, Policy, Iterator, Size, const Value>,
           probe::no_user_uninitialized_fill<void, Policy, Iterator, Iterator, const Value>,
           probe::no_user_uninitialized_fill_n<void, Policy, Iterator, Size, const Value>>;

// `count` is not zero.
template <class Policy, class T, class Value>
THRUST_EXT_ALWAYS_INLINE void fill_elements(const char* algorithm, Policy& policy, T* out, size_t count,
                                            const Value& value) {
  // A system that answers with std::false_type spares the program the code of stock's fill.
  const auto needs_stock = needs_stock_fill(system_of<Policy>{}, out, count, value);
  if constexpr (std::is_same_v<decltype(needs_stock), const bool>) {
    if (needs_stock) {
      thrust::fill_n(detail::on_stock(policy), out, static_cast<std::ptrdiff_t>(count), value);
      return;
    }
  }
  fill_on(system_of<Policy>{}, algorithm, policy, out, count, value);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Iterator, class Size, class Value>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Iterator fill_range(const char* algorithm, Policy& policy,
                                                                    Iterator first, Size size,
                                                                    const Value& value) {
  const size_t count = count_from(size);
  if (THRUST_EXT_ON_HOST) {
    if (count == 0) {
      finish_empty_fill(system_of<Policy>{}, policy);
    } else {
      detail::fill_elements(algorithm, policy, detail::raw_pointer(first), count, value);
    }
  } else {
    const auto element = static_cast<element_t<Iterator>>(value);
    for (size_t i = 0; i < count; ++i) {
      detail::raw_pointer(first)[i] = element;
    }
  }
  return first + static_cast<std::ptrdiff_t>(count);
}

namespace overloads {

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Iterator, class Value, if_fill_is_ours<Policy, Iterator, Value> = 0>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void fill(Policy& policy, Iterator first, Iterator last,
                                                          const Value& value) {
  detail::fill_range("fill", policy, first, last - first, value);
}

template <class Policy, class Iterator, class Size, class Value,
          if_fill_is_ours<Policy, Iterator, Value, Size> = 0>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Iterator fill_n(Policy& policy, Iterator first, Size count,
                                                                const Value& value) {
  return detail::fill_range("fill_n", policy, first, count, value);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Iterator, class Value, if_fill_is_ours<Policy, Iterator, Value> = 0>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void uninitialized_fill(Policy& policy, Iterator first,
                                                                        Iterator last, const Value& value) {
  detail::fill_range("uninitialized_fill", policy, first, last - first, value);
}

template <class Policy, class Iterator, class Size, class Value,
          if_fill_is_ours<Policy, Iterator, Value, Size> = 0>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Iterator uninitialized_fill_n(Policy& policy, Iterator first,
                                                                              Size count,
                                                                              const Value& value) {
  return detail::fill_range("uninitialized_fill_n", policy, first, count, value);
}

}  // namespace overloads
}  // namespace detail
THRUST_EXT_NAMESPACE_END
