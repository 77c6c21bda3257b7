// fill, fill_n, uninitialized_fill and uninitialized_fill_n.
#pragma once

#include <thrust_ext/dispatch/call.h>
#include <thrust_ext/system/host/fill/fill.h>
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/fill/fill.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// True where converting the value once and copying its bytes is what assigning or constructing each
// element would do.
template <class T, class Value>
inline constexpr bool fills_as_bytes =
    sizeof(T) <= max_pattern_element_bytes && std::is_trivially_assignable_v<T&, const Value&> &&
    std::is_trivially_assignable_v<T&, Value> && std::is_trivially_constructible_v<T, const Value&> &&
    (std::is_same_v<T, Value> || std::is_null_pointer_v<Value> ||
     (std::is_arithmetic_v<T> && !std::is_volatile_v<Value> &&
      (std::is_arithmetic_v<Value> || std::is_enum_v<Value>)));

// The job refers to `value`, which is the caller's own argument.
template <class System, class Output, class Value>
auto fill_range([[maybe_unused]] Output first, [[maybe_unused]] std::ptrdiff_t count,
                [[maybe_unused]] const Value& value) {
  if constexpr (!is_plain_range<Output>) {
    return left<why_not_plain<Output>>{};
  } else if constexpr (!fills_as_bytes<element_t<Output>, Value>) {
    return left<reason::element>{};
  } else {
    const auto operands = [first, &value](auto use) { return use(detail::raw_pointer(first), value); };
    return detail::make_job<typename System::template fills<element_t<Output>>>(count, count, operands)
        .returning(offset_from{first});
  }
}

template <class System>
struct algorithm<names::fill, System> {
  template <class Output, class Value>
  static auto rewrite(Output first, Output last, const Value& value) {
    return detail::fill_range<System>(first, last - first, value);
  }
};

template <class System>
struct algorithm<names::fill_n, System> {
  template <class Output, class Size, class Value, if_count<Size> = 0>
  static auto rewrite(Output first, Size count, const Value& value) {
    return detail::fill_range<System>(first, static_cast<std::ptrdiff_t>(count), value);
  }
};

template <class System>
struct algorithm<names::uninitialized_fill, System> : algorithm<names::fill, System> {};

template <class System>
struct algorithm<names::uninitialized_fill_n, System> : algorithm<names::fill_n, System> {};

// For views and batches.
template <class Policy, class T>
inline constexpr bool fills_runs = why_left<names::fill, Policy, T*, T*, T> == reason::none;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
