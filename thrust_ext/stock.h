// thrust_ext::stock, which leaves one call to stock Thrust:
//
//   thrust::fill(thrust_ext::stock(thrust::cuda::par.on(stream)), v.begin(), v.end(), 7);
#pragma once

#include <thrust/memory.h>
#include <thrust_ext/dispatch/overloads.h>

THRUST_EXT_NAMESPACE_BEGIN

/// A policy with the system, stream and allocator of `policy`, whose calls thrust_ext never takes. The
/// program's own overloads for `policy` do not apply to it.
THRUST_EXT_NO_EXEC_CHECK
template <class Policy>
THRUST_EXT_HOST_DEVICE auto stock(const detail::policy_base<Policy>& policy) {
  if constexpr (detail::is_served<Policy>) {
    return detail::wrapped::stock_policy<Policy>(detail::derived(policy));
  } else {
    return detail::derived(policy);
  }
}

THRUST_EXT_NAMESPACE_END
