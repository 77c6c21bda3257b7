// The overloads that Thrust finds by argument-dependent lookup.
#pragma once

#include <thrust_ext/dispatch/algorithms.h>
#include <thrust_ext/dispatch/systems.h>

#ifdef THRUST_EXT_EXPLAIN
#include <thrust_ext/dispatch/explain.h>
#else
#define THRUST_EXT_EXPLAIN_CALL(name, blamed)
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::overloads {

// It beats stock's, which takes a base of the policy. Being const and variadic, it loses to any overload of
// the program's that takes the policy's own type.
#define THRUST_EXT_DEFINE_OVERLOAD(name)                                                       \
  THRUST_EXT_NO_EXEC_CHECK                                                                     \
  template <class Policy, class... Arguments,                                                  \
            std::enable_if_t<is_ours<names::name, Policy, Arguments...>::value, int> = 0>      \
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE auto name(const Policy& policy,              \
                                                            const Arguments&... arguments) {   \
    THRUST_EXT_EXPLAIN_CALL(name, reason::size);                                               \
    return implementation<names::name, Policy, Arguments...>::run(const_cast<Policy&>(policy), \
                                                                  arguments...);               \
  }
THRUST_EXT_FOR_EACH_ALGORITHM(THRUST_EXT_DEFINE_OVERLOAD)
#undef THRUST_EXT_DEFINE_OVERLOAD

}  // namespace detail::overloads
THRUST_EXT_NAMESPACE_END
