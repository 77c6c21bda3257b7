// Notices when several of the program's threads make parallel calls, and so compete for the cores.
#pragma once

#include <thrust_ext/detail/config.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// A change of caller counts for a while. Threads may race on the count, which at worst shortens it.
THRUST_EXT_PER_LIBRARY inline bool has_several_callers() {
  constexpr unsigned wary_calls = 64;
  static thread_local char this_caller;
  static char* last_caller = &this_caller;
  static unsigned calls_until_calm = 0;
  const unsigned wary = __atomic_exchange_n(&last_caller, &this_caller, __ATOMIC_RELAXED) != &this_caller
                            ? wary_calls
                            : __atomic_load_n(&calls_until_calm, __ATOMIC_RELAXED);
  __atomic_store_n(&calls_until_calm, wary == 0 ? 0 : wary - 1, __ATOMIC_RELAXED);
  return wary != 0;
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
