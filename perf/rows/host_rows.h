// The rows of the host's algorithms on blocks. On TBB, the standard library's parallel algorithms run beside
// them.
#pragma once

#include <perf/host_calls.h>

#include <algorithm>
#include <numeric>

#if THRUST_EXT_HAS_TBB
#include <execution>
#endif

namespace host_calls {

// `standard(policy)` is the same call in the standard library, or null if that has none.
template <class Call, class Standard = std::nullptr_t>
row host_row(const std::string& name, size_t moved_bytes, const scene& where, Call call,
             [[maybe_unused]] Standard standard = nullptr) {
  row made = make_row(name, moved_bytes, where, call, no_policy{});
  made.contenders[1].call = switched_off(made.contenders[1].call);
#if THRUST_EXT_HAS_TBB
  if constexpr (!std::is_null_pointer_v<Standard>) {
    made.contenders.push_back({"std", keeping_value(standard, std::execution::par)});
  }
#endif
  return made;
}

}  // namespace host_calls
