// A policy's own way to wait, and the waits that a `nosync_scope` has skipped on this thread.
#pragma once

#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>
#include <thrust_ext/detail/probe.h>
#include <thrust_ext/system/cuda/contexts.h>
#include <thrust_ext/system/cuda/status.h>
#include <cstdint>
#include <exception>

namespace thrust_ext::process_2 {

inline constexpr int max_noted_devices = 64;

struct nosync_state {
  unsigned scopes;
  // A bit for each device, for the legacy and for the per-thread default stream. Files may differ in which is
  // theirs.
  std::uint64_t devices_by_stream[2];
};

THRUST_EXT_PER_PROCESS thread_local nosync_state nosync{};

}  // namespace thrust_ext::process_2

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace process = ::thrust_ext::process_2;

// Returns false, and notes nothing, outside a primary context. The scope could not wait for another context,
// which the program may have destroyed by then.
inline bool note_skipped_wait() {
  const cuda::primary_context* const context = cuda::primary_context::current();
  if (context == nullptr || context->device >= process::max_noted_devices) {
    return false;
  }
  const bool is_per_thread = thrust::cuda_cub::default_stream() == cudaStreamPerThread;
  process::nosync.devices_by_stream[is_per_thread ? 1 : 0] |= std::uint64_t{1} << context->device;
  return true;
}

// Waits for this device's default stream and for every noted one, and then throws the first error.
inline void make_up_skipped_waits() {
  std::exception_ptr first_error;
  const auto wait_for = [&](cudaStream_t stream, std::optional<int> device) {
    try {
      const std::optional<cuda::primary_scope> scope(device);
      cuda::check(cudaStreamSynchronize(stream), "thrust_ext: work in a nosync_scope failed");
    } catch (...) {
      first_error = first_error ? first_error : std::current_exception();
    }
  };
  if (!detail::note_skipped_wait()) {
    wait_for(thrust::cuda_cub::default_stream(), std::nullopt);
  }
  for (const bool is_per_thread : {false, true}) {
    for (std::uint64_t& devices = process::nosync.devices_by_stream[is_per_thread ? 1 : 0]; devices != 0;
         devices &= devices - 1) {
      wait_for(is_per_thread ? cudaStreamPerThread : cudaStreamLegacy, __builtin_ctzll(devices));
    }
  }
  if (first_error) {
    std::rethrow_exception(first_error);
  }
}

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
