// What all memory that we hold between calls shares: the setting that bounds it, and a home in each context.
#pragma once

#include <thrust_ext/detail/errors.h>
#include <thrust_ext/system/cuda/driver.h>

#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>
#include <optional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

inline std::optional<size_t> scratch_bytes_from(const char* setting) {
  if (setting == nullptr || *setting == '\0') {
    return std::nullopt;
  }
  constexpr size_t max_digits = 7;
  if (const size_t digits = std::strspn(setting, "0123456789");
      setting[digits] != '\0' || digits > max_digits) {
    detail::refuse("thrust_ext: THRUST_EXT_SCRATCH_MIB is \"%.64s\", not a whole number from 0 to 9999999",
                   setting);
  }
  return static_cast<size_t>(std::strtoull(setting, nullptr, 10)) << 20U;
}

// The bound that the user has set on idle memory, if any.
inline const std::optional<size_t>& scratch_setting() {
  static const std::optional<size_t> bytes = scratch_bytes_from(std::getenv("THRUST_EXT_SCRATCH_MIB"));
  return bytes;
}

inline bool may_hold_memory() {
  return scratch_setting().value_or(1) != 0;
}

// compute-sanitizer calls memory a leak if it is still allocated at a reset, and nothing warns us of one.
inline bool is_under_sanitizer() {
  static const bool is_set = std::getenv("NV_SANITIZER_INJECTION_PORT_BASE") != nullptr;
  return is_set;
}

// One `State` for each context. That of a dead context is destroyed when a new context first needs one.
template <class State>
class per_context {
 public:
  // Null if the thread has no context yet.
  static State* current() {
    static thread_local unsigned long long last_id = 0;
    static thread_local State* last_state = nullptr;
    if (const context now = context::current(); now.id != last_id) {
      last_state = now.id == 0 ? nullptr : &instance().find_or_add(now);
      last_id = now.id;
    }
    return last_state;
  }

  // The first state, of any context, for which `test` holds, or null.
  template <class Test>
  static State* find(const Test& test) {
    const std::lock_guard<std::mutex> lock(instance().mutex_);
    for (entry& each : instance().entries_) {
      if (test(each.state)) {
        return &each.state;
      }
    }
    return nullptr;
  }

 private:
  struct entry {
    context owner;
    State state;
  };

  // It is never destroyed: calls may come during exit, and freeing would make exit wait for every kernel.
  static per_context& instance() {
    static auto* const only = new per_context;
    return *only;
  }

  State& find_or_add(context now) {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (entry& each : entries_) {
      if (each.owner.id == now.id) {
        return each.state;
      }
    }
    entries_.remove_if([](const entry& each) { return !each.owner.is_alive(); });
    entries_.emplace_back().owner = now;
    return entries_.back().state;
  }

  std::mutex mutex_;
  std::list<entry> entries_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
