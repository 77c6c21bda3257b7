// fill, fill_n, uninitialized_fill and uninitialized_fill_n.
#pragma once

#include <thrust/fill.h>
#include <thrust_ext/dispatch/overloads.h>
#include <thrust_ext/dispatch/ranges.h>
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

// Stands for the functor with which stock builds a fill on generate.
template <class Value>
struct repeater {
  const Value* value;
  THRUST_EXT_HOST_DEVICE const Value& operator()() const { return *value; }
};

// Stock builds the four algorithms on one another, so a user's overload of any keeps us out of all.
template <class Policy, class Iterator, class Value, class Size>
using no_user_filler =
    std::conjunction<no_user_fill<void, Policy, Iterator, Iterator, const Value>,
                     no_user_fill_n<void, Policy, Iterator, Size, const Value>,
                     no_user_uninitialized_fill<void, Policy, Iterator, Iterator, const Value>,
                     no_user_uninitialized_fill_n<void, Policy, Iterator, Size, const Value>,
                     no_user_generator<Policy, Iterator, repeater<Value>, Size>>;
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

template <class Policy, class Iterator, class Value, class Size = std::ptrdiff_t>
using may_fill =
    std::conjunction<need<reason::size, std::is_integral<Size>>, is_plain_range<Iterator>,
                     need<reason::element, range_fills_as_bytes<Iterator, Value>>,
                     need<reason::overload, probe::no_user_filler<Policy, Iterator, Value, Size>>>;

// For views and batches.
template <class Policy, class T>
inline constexpr bool fills_runs = std::conjunction_v<is_served<Policy>, may_fill<Policy, T*, T>>;

// `count` is not zero.
template <class Policy, class T, class Value>
THRUST_EXT_ALWAYS_INLINE void fill_elements(const char* algorithm, Policy& policy, T* out, size_t count,
                                            const Value& value) {
  // A system that answers with std::false_type spares the program the code of stock's fill.
  const auto needs_stock = detail::needs_stock_fill(system_of<Policy>{}, out, count, value);
  if constexpr (std::is_same_v<decltype(needs_stock), const bool>) {
    if (needs_stock) {
      thrust::fill_n(detail::on_stock(policy), out, static_cast<std::ptrdiff_t>(count), value);
      return;
    }
  }
  detail::fill_on(system_of<Policy>{}, algorithm, policy, out, count, value);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Iterator, class Size, class Value>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Iterator fill_range(const char* algorithm, Policy& policy,
                                                                    Iterator first, Size size,
                                                                    const Value& value) {
  const size_t count = detail::count_from(size);
  if (THRUST_EXT_ON_HOST) {
    if (count == 0) {
      detail::finish_empty_fill(system_of<Policy>{}, policy);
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

template <class Policy, class Iterator, class Value>
struct plain_fill : may_fill<Policy, Iterator, Value> {
  THRUST_EXT_INLINE_MEMBER void run(Policy& policy, Iterator first, Iterator last, const Value& value) {
    detail::fill_range("fill", policy, first, last - first, value);
  }
};

template <class Policy, class Iterator, class Size, class Value>
struct plain_fill_n : may_fill<Policy, Iterator, Value, Size> {
  THRUST_EXT_INLINE_MEMBER Iterator run(Policy& policy, Iterator first, Size count, const Value& value) {
    return detail::fill_range("fill_n", policy, first, count, value);
  }
};

template <class Policy, class Iterator, class Value>
struct implementation<names::fill, Policy, Iterator, Iterator, Value>
    : std::conditional_t<thrust::is_contiguous_iterator<Iterator>::value, plain_fill<Policy, Iterator, Value>,
                         rewritten<names::fill, Policy, Iterator, Iterator, Value>> {};

template <class Policy, class Iterator, class Size, class Value>
struct implementation<names::fill_n, Policy, Iterator, Size, Value>
    : std::conditional_t<thrust::is_contiguous_iterator<Iterator>::value,
                         plain_fill_n<Policy, Iterator, Size, Value>,
                         rewritten<names::fill_n, Policy, Iterator, Size, Value>> {};

template <class Policy, class Iterator, class Value>
struct implementation<names::uninitialized_fill, Policy, Iterator, Iterator, Value>
    : may_fill<Policy, Iterator, Value> {
  THRUST_EXT_INLINE_MEMBER void run(Policy& policy, Iterator first, Iterator last, const Value& value) {
    detail::fill_range("uninitialized_fill", policy, first, last - first, value);
  }
};

template <class Policy, class Iterator, class Size, class Value>
struct implementation<names::uninitialized_fill_n, Policy, Iterator, Size, Value>
    : may_fill<Policy, Iterator, Value, Size> {
  THRUST_EXT_INLINE_MEMBER Iterator run(Policy& policy, Iterator first, Size count, const Value& value) {
    return detail::fill_range("uninitialized_fill_n", policy, first, count, value);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
