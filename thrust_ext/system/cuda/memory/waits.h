// A policy's own way to wait, and the waits that a `nosync_scope` or THRUST_EXT_NOSYNC has skipped.
#pragma once

#include <thrust_ext/detail/probe.h>
#include <thrust_ext/system/cuda/memory/kept.h>
#include <exception>

namespace thrust_ext::process_2 {

inline constexpr int max_noted_devices = 64;

struct nosync_state {
  unsigned scopes;
  // While this is not zero, calls wait as they do outside a scope.
  unsigned pauses;
  // A bit for each device, for the legacy and for the per-thread default stream. Files may differ in which is
  // theirs.
  std::uint64_t devices_by_stream[2];
};

THRUST_EXT_PER_PROCESS thread_local nosync_state nosync{};

}  // namespace thrust_ext::process_2

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

inline bool is_switched_to_nosync() {
  return (process::switches & process::skips_waits) != 0;
}

// Calls within its life wait, even in a scope.
class paused_scopes {
 public:
  THRUST_EXT_HOST_DEVICE paused_scopes() { add(1); }
  paused_scopes(const paused_scopes&) = delete;
  paused_scopes& operator=(const paused_scopes&) = delete;
  THRUST_EXT_HOST_DEVICE ~paused_scopes() { add(~0U); }

 private:
  THRUST_EXT_HOST_DEVICE static void add([[maybe_unused]] unsigned step) {
#ifndef __CUDA_ARCH__
    process::nosync.pauses += step;
#endif
  }
};

// A device that has been reset has no work left, and neither has one in a forked child.
THRUST_EXT_PER_LIBRARY inline void await_devices_at_exit() {
  __atomic_fetch_and(&process::switches, ~process::skips_waits, __ATOMIC_RELAXED);
  cuda::report_failure("finish the work that THRUST_EXT_NOSYNC did not wait for", [] {
    for (int device = 0; device != process::max_noted_devices; ++device) {
      if (cuda::running_primary_id(device) != 0) {
        const auto scope = cuda::enter_primary(device);
        cuda::check(cudaDeviceSynchronize(), "thrust_ext: failed to synchronize");
        cuda::free_all_kept_blocks();
      }
    }
  });
}

// CUDA's runtime has started by now, so its own exit functions run after ours.
THRUST_EXT_PER_LIBRARY inline bool awaits_at_exit() {
  static const bool is_registered = std::atexit(await_devices_at_exit) == 0;
  return is_registered;
}

// Returns false, and notes nothing, outside a primary context. The scope could not wait for another context,
// which the program may have destroyed by then.
inline bool note_skipped_wait() {
  const cuda::primary_context* const context = cuda::primary_context::current();
  if (context == nullptr || context->device >= process::max_noted_devices) {
    return false;
  }
  const bool is_per_thread = thrust::cuda_cub::default_stream() == cudaStreamPerThread;
  process::nosync.devices_by_stream[is_per_thread ? 1 : 0] |= std::uint64_t{1} << context->device;
  return !detail::is_switched_to_nosync() || detail::awaits_at_exit();
}

// Whether work on the default stream may go on without a wait. If so, the scope or the exit will wait for it.
inline bool skips_wait() {
  return (process::nosync.scopes != 0 || detail::is_switched_to_nosync()) && process::nosync.pauses == 0 &&
         !detail::is_disabled() && detail::note_skipped_wait();
}

// Waits for this device's default stream and for every noted one, and then throws the first error.
inline void make_up_skipped_waits() {
  std::exception_ptr first_error;
  const auto attempt = [&](const auto& step) {
    try {
      cuda::check(step(), "thrust_ext: work in a nosync_scope failed");
    } catch (...) {
      first_error = first_error ? first_error : std::current_exception();
    }
  };
  if (!detail::note_skipped_wait()) {
    attempt([] { return cudaStreamSynchronize(thrust::cuda_cub::default_stream()); });
  }
  for (const bool is_per_thread : {false, true}) {
    for (std::uint64_t& devices = process::nosync.devices_by_stream[is_per_thread ? 1 : 0]; devices != 0;
         devices &= devices - 1) {
      attempt([&] {
        const auto scope = cuda::enter_primary(__builtin_ctzll(devices));
        return cudaStreamSynchronize(is_per_thread ? cudaStreamPerThread : cudaStreamLegacy);
      });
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
