// A policy that runs stock Thrust on the system, the stream and the allocator of another.
#pragma once

#include <thrust_ext/dispatch/policies.h>

#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// A namespace of its own keeps the rest of `detail` from Thrust's argument-dependent lookup.
namespace wrapped {

// `Policy` may be a reference.
template <class Policy>
struct stock_policy : policy_system<std::decay_t<Policy>>::template stock_base<stock_policy<Policy>> {
  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE explicit stock_policy(Policy original) : policy(static_cast<Policy&&>(original)) {}

  Policy policy;
};

}  // namespace wrapped

template <class Policy>
struct policy_system<wrapped::stock_policy<Policy>> : left_to_stock {};

template <class Policy>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE wrapped::stock_policy<Policy&> on_stock(Policy& policy) {
  return wrapped::stock_policy<Policy&>(policy);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
