// The switches in the environment. The program and each shared library read them as they are loaded.
#pragma once

#include <thrust_ext/report/report.h>
#include <ctime>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Empty if the variable is not set.
THRUST_EXT_PER_LIBRARY THRUST_EXT_QUICK_TO_COMPILE const char* setting_of(
    [[maybe_unused]] const char* variable) {
#ifndef THRUST_EXT_NO_ENVIRONMENT
  if (const char* const value = std::getenv(variable)) {
    return value;
  }
#endif
  return "";
}

// Whether the text is one of the words, each of which ends with a bar. Case, blanks and quotes are ignored.
THRUST_EXT_QUICK_TO_COMPILE bool is_one_of(const char* text, const char* words) {
  for (const char* next = text; *words != '\0'; ++words) {
    while (*next != '\0' && __builtin_strchr(" \t\r\n\"'", *next) != nullptr) {
      ++next;
    }
    if (*words == '|' && *next == '\0') {
      return true;
    }
    if (*words != '|' && *words == (*next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next)) {
      ++next;
    } else {
      words = __builtin_strchr(words, '|');
      next = text;
    }
  }
  return false;
}

THRUST_EXT_QUICK_TO_COMPILE bool means_yes(const char* text) {
  return is_one_of(text, "1|y|yes|t|true|on|enable|enabled|");
}

THRUST_EXT_QUICK_TO_COMPILE bool means_no(const char* text) {
  return is_one_of(text, "0|n|no|f|false|off|disable|disabled|none|");
}

THRUST_EXT_QUICK_TO_COMPILE bool is_blank(const char* text) {
  return is_one_of(text, "|");
}

THRUST_EXT_QUICK_TO_COMPILE void warn_of_setting(const char* variable, const char* value,
                                                 const char* expected) {
  std::fprintf(stderr, "thrust_ext: ignoring %s=\"%.64s\", which is not %s\n", variable, value, expected);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END

namespace thrust_ext::process_2 {

inline constexpr unsigned traces = 1;
inline constexpr unsigned reports = 2;
inline constexpr unsigned disables = 4;
inline constexpr unsigned pure = 8;
inline constexpr unsigned skips_waits = 16;

// The switches that make each call keep a record.
inline constexpr unsigned watches = traces | reports | disables;

// What the first library to be loaded does for all the others.
THRUST_EXT_PER_PROCESS unsigned warned_switches = 0;
THRUST_EXT_PER_PROCESS bool is_report_due = false;

THRUST_EXT_PER_LIBRARY THRUST_EXT_QUICK_TO_COMPILE unsigned read_switch(const char* variable, unsigned bit) {
  const char* const value = detail::setting_of(variable);
  if (detail::means_yes(value)) {
    return bit;
  }
  if (!detail::means_no(value) && !detail::is_blank(value) && (warned_switches & bit) == 0) {
    warned_switches |= bit;
    detail::warn_of_setting(variable, value, "1 or 0, yes or no, true or false, on or off");
  }
  return 0;
}

THRUST_EXT_PER_LIBRARY THRUST_EXT_QUICK_TO_COMPILE unsigned read_switches() {
  const unsigned found = read_switch("THRUST_EXT_TRACE", traces) | read_switch("THRUST_EXT_REPORT", reports) |
                         read_switch("THRUST_EXT_DISABLE", disables) | read_switch("THRUST_EXT_PURE", pure) |
                         read_switch("THRUST_EXT_NOSYNC", skips_waits);
  if ((found & reports) != 0 && !is_report_due) {
    is_report_due = std::atexit([] {
                      print_report();
                      is_report_due = false;  // The library may only be unloaded, and others follow.
                    }) == 0;
  }
  return found;
}

// Not const, so that tests can set them.
THRUST_EXT_PER_LIBRARY inline unsigned switches = read_switches();

THRUST_EXT_QUICK_TO_COMPILE tally nanoseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<tally>(now.tv_sec) * 1'000'000'000 + static_cast<tally>(now.tv_nsec);
}

}  // namespace thrust_ext::process_2

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace process = ::thrust_ext::process_2;

inline bool is_disabled() {
  return (process::switches & process::disables) != 0;
}

inline bool is_pure() {
  return (process::switches & process::pure) != 0;
}

THRUST_EXT_ALWAYS_INLINE bool is_watched() {
  return (process::switches & process::watches) != 0;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
