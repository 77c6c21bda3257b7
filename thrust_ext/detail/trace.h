// THRUST_EXT_TRACE=1 prints one line for each call that thrust_ext takes.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Nothing that returns is marked `cold`: g++ 12 can take the code after the call to be cold too, and compile
// our loops for size.
__attribute__((noinline)) inline bool environment_asks_for_trace() {
  const char* const setting = std::getenv("THRUST_EXT_TRACE");
  return setting != nullptr && *setting != '\0' && std::strcmp(setting, "0") != 0;
}

THRUST_EXT_ALWAYS_INLINE bool& trace_enabled() {
  static bool enabled = environment_asks_for_trace();
  return enabled;
}

// Without `noexcept` every call of ours might throw, and g++ would keep the caller's floats in memory for it.
__attribute__((noinline)) inline void print_trace(const char* algorithm, const char* system, size_t bytes,
                                                  const char* path) noexcept {
  std::fprintf(stderr, "thrust_ext: algorithm=%s system=%s bytes=%zu path=%s\n", algorithm, system, bytes,
               path);
}

// Why a call is left to stock.
enum class reason : std::uint8_t { policy, iterator, element, functor, overload, size, none };

inline reason& pending_reason() {
  static thread_local reason pending = reason::none;
  return pending;
}

// Names what THRUST_EXT_EXPLAIN reports if the current call ends without being taken.
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void blame([[maybe_unused]] reason blamed) {
#if defined(THRUST_EXT_EXPLAIN) && !defined(__CUDA_ARCH__)
  pending_reason() = blamed;
#endif
}

THRUST_EXT_ALWAYS_INLINE void trace(const char* algorithm, const char* system, size_t bytes,
                                    const char* path) {
  detail::blame(reason::none);
  if (__builtin_expect(static_cast<long>(trace_enabled()), 0) != 0) {
    print_trace(algorithm, system, bytes, path);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
