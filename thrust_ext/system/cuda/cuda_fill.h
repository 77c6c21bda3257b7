// Fills a contiguous range on CUDA.
#pragma once

#include <thrust_ext/detail/operands.h>
#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cuda/fill_kernel.h>
#include <thrust_ext/system/cuda/launch.h>

#include <cfenv>
#include <cmath>
#include <limits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Only the current device's own memory, where a memset does what a kernel does. Never under capture: a
// graph whose kind of node depended on the value could not be updated to another value.
inline bool memset_may_replace_kernel(const void* first, cudaStream_t stream) {
  checked_ptx_version();
  return !cuda::is_capturing(stream) && cuda::is_in_device_memory(first);
}

template <size_t Period, size_t WordBytes, size_t WordsPerThread>
inline constexpr bool is_dependent_in_graphs<fill_plan<Period, WordBytes, WordsPerThread>> = true;

template <size_t Period>
void fill_bytes(const char* algorithm, cudaStream_t stream, byte* first, size_t bytes,
                const word_pattern<Period>& value) {
  if (bytes <= max_memset_bytes && detail::repeats_one_byte(value) &&
      cuda::memset_may_replace_kernel(first, stream)) {
    trace(algorithm, system::name, bytes, "memset");
    cuda::check(cudaMemsetAsync(first, value.bytes()[0], bytes, stream),
                "thrust_ext: cudaMemsetAsync failed");
  } else {
    trace(algorithm, system::name, bytes, "wide");
    cuda::launch(fill_plan<Period>(first, bytes, value), stream);
  }
}

// Stock converts the value on the GPU, which saturates, makes its own NaNs, may flush subnormals, and rounds
// to the nearest whatever the host's mode is.
template <class T, class Value>
bool converts_as_on_gpu([[maybe_unused]] Value value) {
  using limits = std::numeric_limits<T>;
  if constexpr (!std::is_floating_point_v<Value>) {
    return std::fegetround() == FE_TONEAREST;
  } else if (value == 0 || !std::isnormal(value)) {
    return value == 0 ? std::fpclassify(value) == FP_ZERO : std::is_floating_point_v<T> && std::isinf(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    const double magnitude = std::abs(static_cast<double>(value));
    return magnitude >= static_cast<double>(limits::min()) &&
           magnitude <= static_cast<double>(limits::max()) && std::fegetround() == FE_TONEAREST;
  } else {
    return value >= static_cast<Value>(limits::lowest()) && value < std::ldexp(Value{1}, limits::digits);
  }
}

template <class T, class Value>
auto needs_stock_fill(system /*system*/, T* /*out*/, [[maybe_unused]] size_t count,
                      [[maybe_unused]] const Value& value) {
  if constexpr (may_share_padding<T>()) {
    return count == 1;
  } else if constexpr (!std::is_same_v<T, Value> &&
                       (std::is_floating_point_v<T> || std::is_floating_point_v<Value>)) {
    detail::blame(reason::element);
    return !cuda::converts_as_on_gpu<T>(value);
  } else {
    return std::false_type{};
  }
}

template <class Policy, class T, class Value>
void fill_on(system /*system*/, const char* algorithm, Policy& policy, T* out, size_t count,
             const Value& value) {
  cuda::fill_bytes(algorithm, cuda::stream_of(policy), reinterpret_cast<byte*>(out), count * sizeof(T),
                   cuda::make_word_pattern(static_cast<T>(value)));
  cuda::finish(policy);
}

}  // namespace detail::cuda

namespace detail {
using cuda::fill_on;
using cuda::finish_empty_fill;
using cuda::needs_stock_fill;
}  // namespace detail
THRUST_EXT_NAMESPACE_END
