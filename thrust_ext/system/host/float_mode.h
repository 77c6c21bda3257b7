// A thread's floating-point state, which our workers take from their caller.
#pragma once

#include <thrust_ext/detail/verdict.h>

#if (!defined(__x86_64__) && !defined(__aarch64__)) || defined(THRUST_EXT_CLANG_DEVICE_PASS)
#include <cfenv>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// How a thread rounds, whether it keeps subnormals, and what it traps.
struct float_state {
  unsigned long control;

#if defined(__x86_64__) && !defined(THRUST_EXT_CLANG_DEVICE_PASS)
  static constexpr unsigned long usual = 0x1F80;
  static constexpr unsigned long flushes_subnormals = 0x8040;
  static THRUST_EXT_ALWAYS_INLINE float_state current() { return {__builtin_ia32_stmxcsr() & ~0x3FU}; }
  void set() const { __builtin_ia32_ldmxcsr(static_cast<unsigned>(control)); }
#elif defined(__aarch64__) && !defined(THRUST_EXT_CLANG_DEVICE_PASS)
  static constexpr unsigned long usual = 0;
  static constexpr unsigned long flushes_subnormals = 1UL << 24U;
  static THRUST_EXT_ALWAYS_INLINE float_state current() {
    float_state now{};
    asm volatile("mrs %0, fpcr" : "=r"(now.control));
    return now;
  }
  void set() const { asm volatile("msr fpcr, %0" : : "r"(control)); }
#else
  static constexpr unsigned long usual = FE_TONEAREST;
  static constexpr unsigned long flushes_subnormals = 0;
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
// match. Linking with -ffast-math makes every thread flush subnormals from the start.
THRUST_EXT_ALWAYS_INLINE bool has_default_float_state() {
  constexpr unsigned long ignored = THRUST_EXT_HAS_FAST_MATH ? float_state::flushes_subnormals : 0;
  return (float_state::current().control & ~ignored) == float_state::usual;
}

THRUST_EXT_ALWAYS_INLINE bool suits_float_state(const functor_shape& op) {
  return (op.is_known && !op.uses_floats) || host::has_default_float_state();
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
