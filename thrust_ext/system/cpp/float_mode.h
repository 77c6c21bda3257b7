// What could make our floating-point results differ from stock's: the compiler's flags, and the thread's
// state.
#pragma once

#include <thrust_ext/detail/shapes.h>

#if !defined(__x86_64__) && !defined(__aarch64__)
#include <cfenv>
#endif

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
constexpr bool rounds_as_stock(const functor_shape& op) {
  return program_float_mode == float_mode::exact ||
         (op.is_known &&
          (!op.uses_floats || (program_float_mode == float_mode::fused && op.operations <= 1)));
}

// Whether this thread rounds to the nearest, keeps subnormals and traps nothing. Otherwise it would show
// which thread gets an element, and whether a search looks past its match.
THRUST_EXT_ALWAYS_INLINE bool has_default_float_state() {
#if defined(__x86_64__)
  constexpr unsigned status_flags = 0x3F;
  return (__builtin_ia32_stmxcsr() & ~status_flags) == 0x1F80;
#elif defined(__aarch64__)
  unsigned long control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return control == 0;
#else
  return std::fegetround() == FE_TONEAREST;
#endif
}

THRUST_EXT_ALWAYS_INLINE bool suits_float_state(const functor_shape& op) {
  return (op.is_known && !op.uses_floats) || cpp::has_default_float_state();
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
