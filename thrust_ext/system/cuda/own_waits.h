// Whether a policy has its own way to wait for its stream.
#pragma once

#include <thrust_ext/detail/probe.h>
#include <thrust_ext/system/cuda/status.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {

#define THRUST_EXT_PROBE_HOOK(name)                             \
  template <class Policy>                                       \
  decoy_wins name(thrust::cuda_cub::execution_policy<Policy>&); \
  THRUST_EXT_PROBE(name)

THRUST_EXT_PROBE_HOOK(synchronize_stream)
THRUST_EXT_PROBE_HOOK(synchronize_stream_optional)
THRUST_EXT_PROBE_HOOK(must_perform_optional_stream_synchronization)

#undef THRUST_EXT_PROBE_HOOK

}  // namespace probe

// Thrust's own `par_nosync` is such a policy.
template <class Policy>
inline constexpr bool has_own_wait =
    probe::overloads_synchronize_stream<void, Policy> ||
    probe::overloads_synchronize_stream_optional<void, Policy> ||
    probe::overloads_must_perform_optional_stream_synchronization<void, Policy>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
