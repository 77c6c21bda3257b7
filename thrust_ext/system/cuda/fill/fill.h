// Fills a contiguous range on CUDA.
#pragma once

#include <thrust_ext/system/cuda/fill/kernel.h>
#include <thrust_ext/system/cuda/launch.h>
#include <cfenv>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Up to this size cudaMemsetAsync is cheaper than a launch.
inline constexpr size_t max_memset_bytes = size_t{4} << 10;

// Only the current device's own memory, where a memset does what a kernel does. Never under capture: a
// graph whose kind of node depended on the value could not be updated to another value.
inline bool memset_may_replace_kernel(const void* first, cudaStream_t stream) {
  checked_ptx_version();
  return !cuda::is_capturing(stream) && cuda::is_in_device_memory(first);
}

template <size_t Period>
const char* fill_bytes(cudaStream_t stream, byte* first, size_t bytes, const word_pattern<Period>& value) {
  if (bytes <= max_memset_bytes && detail::repeats_one_byte(value) &&
      cuda::memset_may_replace_kernel(first, stream)) {
    cuda::check(cudaMemsetAsync(first, value.bytes()[0], bytes, stream),
                "thrust_ext: cudaMemsetAsync failed");
    return "memset";
  }
  cuda::launch<fill_kernel>(fill_plan<Period>(first, bytes, value), stream);
  return "wide";
}

template <class T>
struct fills {
  static constexpr size_t element_bytes = sizeof(T);
  // A lone element may hold another object's members in its padding, which stock's assignment spares.
  static constexpr verdict gain = detail::take(detail::may_share_padding<T>() ? 2 : 1);

  template <class Value>
  static reason why_not_now(size_t count, T* out, const Value& /*value*/) {
    // Stock converts the value on the GPU, which saturates, makes its own NaNs, may flush subnormals, and
    // rounds to the nearest whatever the host's mode is.
    if (!std::is_same_v<T, Value> && (std::is_floating_point_v<Value> ||
                                      (std::is_floating_point_v<T> && std::fegetround() != FE_TONEAREST))) {
      return reason::rounding;
    }
    // Newer stock writes many aligned 8-byte numbers as fast as we do, and faster beside another kernel.
    constexpr bool stock_is_wide = stock_widens_generators && std::is_arithmetic_v<T> && sizeof(T) == 8;
    constexpr size_t long_bytes = size_t{4} << 20;
    return detail::unless(
        !stock_is_wide || count * sizeof(T) < long_bytes || detail::address_of(out) % max_word_bytes != 0,
        reason::as_fast);
  }

  template <class Policy, class Value>
  static const char* run(Policy& policy, std::ptrdiff_t /*found*/, size_t count, T* out, const Value& value) {
    const char* const way =
        cuda::fill_bytes(cuda::stream_of(policy), reinterpret_cast<byte*>(out), count * sizeof(T),
                         cuda::make_word_pattern(static_cast<T>(value)));
    cuda::finish(policy);
    return way;
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
