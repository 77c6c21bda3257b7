// How much memory we may hold between calls.
#pragma once

#include <thrust_ext/detail/settings.h>
#include <thrust_ext/system/cuda/status.h>

#include <optional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Empty where the default holds.
inline std::optional<size_t> scratch_bytes_from(const char* setting) {
  if (detail::means_no(setting)) {
    return 0;
  }
  if (detail::is_blank(setting)) {
    return std::nullopt;
  }
  constexpr unsigned long long max_number = 9'999'999;
  char* unit = nullptr;
  const unsigned long long number = std::strtoull(setting, &unit, 10);
  if (unit != setting && number <= max_number && detail::is_one_of(unit, "|m|mb|mib|g|gb|gib|")) {
    return static_cast<size_t>(number) << (detail::is_one_of(unit, "g|gb|gib|") ? 30U : 20U);
  }
  detail::warn_of_setting("THRUST_EXT_SCRATCH_MIB", setting, "a whole number of MiB");
  return std::nullopt;
}

THRUST_EXT_PER_LIBRARY inline const std::optional<size_t>& scratch_setting() {
  static const std::optional<size_t> bytes = scratch_bytes_from(detail::setting_of("THRUST_EXT_SCRATCH_MIB"));
  return bytes;
}

inline size_t max_held_bytes() {
  size_t free_bytes = 0;
  size_t device_bytes = 0;
  const bool is_known = cuda::succeeded(cudaMemGetInfo(&free_bytes, &device_bytes));
  return is_known
             ? smaller(device_bytes, scratch_setting().value_or(device_bytes / device_bytes_per_held_byte))
             : 0;
}

// compute-sanitizer calls memory a leak if it is still allocated at a reset, and nothing warns us of one.
// It also counts the refusal of a full pool as an error.
THRUST_EXT_PER_LIBRARY inline bool is_under_sanitizer() {
  static const bool is_set = *detail::setting_of("NV_SANITIZER_INJECTION_PORT_BASE") != '\0';
  return is_set;
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
