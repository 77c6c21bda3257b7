// Reading settings from the environment, as people type them.
#pragma once

#include <thrust_ext/detail/config.h>
#include <cstdio>
#include <cstdlib>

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
