// What could make our floating-point results differ from stock's: the compiler's flags, and the thread's
// state.
#pragma once

#include <thrust_ext/detail/verdict.h>

#if (!defined(__x86_64__) && !defined(__aarch64__)) || defined(THRUST_EXT_CLANG_DEVICE_PASS)
#include <cfenv>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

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

// How a thread rounds, whether it keeps subnormals, and what it traps.
struct float_state {
  unsigned long control;

#if defined(__x86_64__) && !defined(THRUST_EXT_CLANG_DEVICE_PASS)
  static constexpr unsigned long usual = 0x1F80;
  static THRUST_EXT_ALWAYS_INLINE float_state current() { return {__builtin_ia32_stmxcsr() & ~0x3FU}; }
  void set() const { __builtin_ia32_ldmxcsr(static_cast<unsigned>(control)); }
#elif defined(__aarch64__) && !defined(THRUST_EXT_CLANG_DEVICE_PASS)
  static constexpr unsigned long usual = 0;
  static THRUST_EXT_ALWAYS_INLINE float_state current() {
    float_state now{};
    asm volatile("mrs %0, fpcr" : "=r"(now.control));
    return now;
  }
  void set() const { asm volatile("msr fpcr, %0" : : "r"(control)); }
#else
  static constexpr unsigned long usual = FE_TONEAREST;
  static float_state current() { return {static_cast<unsigned long>(std::fegetround())}; }
  void set() const { std::fesetround(static_cast<int>(control)); }
#endif
};

// Gives a worker its caller's state for one scope.
class borrowed_float_state {
 public:
  explicit borrowed_float_state(float_state callers) : differs_(callers.control != own_.control) {
    if (differs_) {
      callers.set();
    }
  }
  borrowed_float_state(const borrowed_float_state&) = delete;
  borrowed_float_state& operator=(const borrowed_float_state&) = delete;
  ~borrowed_float_state() {
    if (differs_) {
      own_.set();
    }
  }

 private:
  float_state own_ = float_state::current();
  bool differs_;
};

// In any other state, stock's results show which thread got an element, and whether a search looked past its
// match.
THRUST_EXT_ALWAYS_INLINE bool has_default_float_state() {
  return float_state::current().control == float_state::usual;
}

THRUST_EXT_ALWAYS_INLINE bool suits_float_state(const functor_shape& op) {
  return (op.is_known && !op.uses_floats) || host::has_default_float_state();
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
