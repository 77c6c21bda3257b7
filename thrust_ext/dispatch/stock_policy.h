// A policy that runs stock Thrust on the system, the stream and the allocator of another.
#pragma once

#include <thrust_ext/dispatch/policies.h>

#include <cstddef>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// A namespace of its own keeps the rest of `detail` from Thrust's argument-dependent lookup.
namespace wrapped {

template <class Other, class Wrapped, class Policy>
struct yields_to
    : std::bool_constant<
          !system_of<Policy>::is_cuda && std::is_convertible_v<Other, Policy> &&
          !std::is_convertible_v<typename policy_system<Policy>::template stock_base<Wrapped>, Other>> {};

// `Policy` may be a reference.
template <class Policy>
struct stock_policy : policy_system<std::decay_t<Policy>>::template stock_base<stock_policy<Policy>> {
  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE explicit stock_policy(Policy original) : policy(static_cast<Policy&&>(original)) {}

  // Thrust picks the system of a call by asking which of two converts to the other, and never runs the
  // conversion. This one lets the wrapper be paired with every system that the original can be.
  template <class Other,
            std::enable_if_t<yields_to<Other, stock_policy, std::decay_t<Policy>>::value, int> = 0>
  stock_policy(const thrust::execution_policy<Other>& other);  // NOLINT(*-explicit-*)

  Policy policy;
};

}  // namespace wrapped

template <class Policy>
struct policy_system<wrapped::stock_policy<Policy>> : left_to_stock {};

// These leave it to argument-dependent lookup to find Thrust's function, whose header may come after ours.
namespace lookup {

template <class>
void get_temporary_buffer();
void return_temporary_buffer();

THRUST_EXT_NO_EXEC_CHECK
template <class T, class Policy>
THRUST_EXT_HOST_DEVICE auto get_buffer(Policy& policy, std::ptrdiff_t count) {
  return get_temporary_buffer<T>(policy, count);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Pointer>
THRUST_EXT_HOST_DEVICE void return_buffer(Policy& policy, Pointer buffer, std::ptrdiff_t count) {
  return_temporary_buffer(policy, buffer, count);
}

}  // namespace lookup

// Defines `lookup::stock_<name>::run_stock(policy, arguments...)`, and `run_as`, which does not wrap the
// policy.
#define THRUST_EXT_DEFINE_STOCK_CALL(name)                                                                 \
  namespace lookup {                                                                                       \
  void name();                                                                                             \
  struct stock_##name {                                                                                    \
    THRUST_EXT_NO_EXEC_CHECK                                                                               \
    template <class Policy, class... Arguments>                                                            \
    THRUST_EXT_HOST_DEVICE static THRUST_EXT_ALWAYS_INLINE auto run_stock(Policy& policy,                  \
                                                                          const Arguments&... arguments) { \
      wrapped::stock_policy<Policy&> stock(policy);                                                        \
      return name(stock, arguments...);                                                                    \
    }                                                                                                      \
    template <class Policy, class... Arguments>                                                            \
    static auto run_as(Policy&& policy, const Arguments&... arguments) {                                   \
      return name(static_cast<Policy&&>(policy), arguments...);                                            \
    }                                                                                                      \
  };                                                                                                       \
  }

namespace wrapped {

template <class T, class Policy>
THRUST_EXT_HOST_DEVICE auto get_temporary_buffer(stock_policy<Policy>& stock, std::ptrdiff_t count) {
  return lookup::get_buffer<T>(stock.policy, count);
}

template <class Policy, class Pointer>
THRUST_EXT_HOST_DEVICE void return_temporary_buffer(stock_policy<Policy>& stock, Pointer buffer,
                                                    std::ptrdiff_t count) {
  lookup::return_buffer(stock.policy, buffer, count);
}

}  // namespace wrapped

}  // namespace detail
THRUST_EXT_NAMESPACE_END
