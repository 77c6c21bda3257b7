// Comparing memory, and seeing which calls thrust_ext took.
#pragma once

#include <gtest/gtest.h>
#include <testing/support/elements.h>
#include <thrust_ext/report/trace.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#ifdef THRUST_WRAPPED_NAMESPACE
namespace thrust = THRUST_NS_QUALIFIER;
#endif

inline testing::AssertionResult same_bytes(const byte_vector& actual, const byte_vector& expected) {
  if (actual == expected) {
    return testing::AssertionSuccess();
  }
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " bytes, not " << expected.size();
  }
  const auto [got, wanted] = std::mismatch(actual.begin(), actual.end(), expected.begin());
  return testing::AssertionFailure() << "byte " << got - actual.begin() << " is " << +*got << ", not "
                                     << +*wanted;
}

// Turns on more of the environment's switches, for one scope.
class with_switches {
 public:
  explicit with_switches(unsigned added) { thrust_ext::detail::process::switches |= added; }
  with_switches(const with_switches&) = delete;
  with_switches& operator=(const with_switches&) = delete;
  ~with_switches() { thrust_ext::detail::process::switches = before_; }

 private:
  unsigned before_ = thrust_ext::detail::process::switches;
};

// What THRUST_EXT_TRACE=1 prints during `call`.
template <class Call>
std::string trace_of(Call call) {
  const with_switches tracing(thrust_ext::detail::process::traces);
  testing::internal::CaptureStderr();
  call();
  return testing::internal::GetCapturedStderr();
}

// The message of the `Error` that `call` throws.
template <class Error = std::invalid_argument, class Call>
std::string refusal_of(Call call) {
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  if (text.find(part) == std::string::npos) {
    return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
  }
  return testing::AssertionSuccess();
}
