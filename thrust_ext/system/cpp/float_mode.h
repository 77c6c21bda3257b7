// How far the program's flags let the compiler change floating-point results from one loop to the next.
#pragma once

#include <thrust_ext/detail/config.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

enum class float_mode : unsigned char {
  // Each operation rounds as it is written, in any loop.
  exact,
  // A product and a sum may fuse, in one loop and not in another.
  fused,
  // Anything may be reordered, approximated or held in more precision.
  loose,
};

// g++ clears __GCC_IEC_559 for each part of -ffast-math. Clang has no macro for most of them.
#if defined(__clang__) || !defined(__GCC_IEC_559) || __GCC_IEC_559 == 0 || __FLT_EVAL_METHOD__ == 2
inline constexpr float_mode program_float_mode = float_mode::loose;
#elif defined(__FP_FAST_FMA) || defined(__FP_FAST_FMAF)
inline constexpr float_mode program_float_mode = float_mode::fused;
#else
inline constexpr float_mode program_float_mode = float_mode::exact;
#endif

// An unknown functor may compute in floating point whatever its types are.
template <class Traits>
inline constexpr bool rounds_as_stock =
    program_float_mode == float_mode::exact ||
    (Traits::is_known &&
     (!Traits::uses_floats || (program_float_mode == float_mode::fused && Traits::operations <= 1)));

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
