// The switches in the environment.
#pragma once

#include <thrust_ext/dispatch/report.h>
#include <ctime>

namespace thrust_ext::process_1 {

inline constexpr unsigned traces = 1;
inline constexpr unsigned reports = 2;
inline constexpr unsigned disables = 4;

// This runs before `main`, where an exception could not be caught.
THRUST_EXT_QUICK_TO_COMPILE bool is_switched_on(const char* variable) {
  const char* const value = std::getenv(variable);
  if (value != nullptr && value[0] != '\0' && ((value[0] != '0' && value[0] != '1') || value[1] != '\0')) {
    std::fprintf(stderr, "thrust_ext: %s is \"%.64s\", not 0 or 1\n", variable, value);
    std::_Exit(EXIT_FAILURE);
  }
  return value != nullptr && value[0] == '1';
}

THRUST_EXT_QUICK_TO_COMPILE unsigned read_switches() {
  return (is_switched_on("THRUST_EXT_TRACE") ? traces : 0) |
         (is_switched_on("THRUST_EXT_DISABLE") ? disables : 0) |
         (is_switched_on("THRUST_EXT_REPORT") && std::atexit(print_report) == 0 ? reports : 0);
}

// Not const, so that tests can set them.
__attribute__((visibility("default"))) inline unsigned switches = read_switches();

THRUST_EXT_QUICK_TO_COMPILE tally nanoseconds_now() {
  std::timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<tally>(now.tv_sec) * 1'000'000'000 + static_cast<tally>(now.tv_nsec);
}

}  // namespace thrust_ext::process_1

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace process = ::thrust_ext::process_1;

inline bool is_disabled() {
  return (process::switches & process::disables) != 0;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
