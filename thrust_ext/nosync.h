// thrust_ext::nosync_scope, within which Thrust's calls on CUDA return without waiting for the GPU:
//
//   thrust_ext::nosync_scope scope;
//   for (int step = 0; step < steps; ++step) {
//     thrust::transform(x.begin(), x.end(), v.begin(), x.begin(), advance{dt});
//   }
//   scope.wait();
#pragma once

#include <thrust_ext/detail/config.h>

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
#include <thrust_ext/system/cuda/memory/waits.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN

/// While it lives, this thread's Thrust calls on the default stream behave as under `par_nosync`. Scopes
/// nest. A scope ends on the thread that made it. On the host systems it does nothing.
class nosync_scope {
 public:
  nosync_scope(const nosync_scope&) = delete;
  nosync_scope& operator=(const nosync_scope&) = delete;

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
  nosync_scope() { ++detail::process::nosync.scopes; }

  /// Waits, and prints any error to stderr. The outermost scope frees the blocks that vectors have left.
  ~nosync_scope() {
    --detail::process::nosync.scopes;
    detail::cuda::report_failure("finish the work of a nosync_scope", [this] { wait(); });
    if (detail::process::nosync.scopes == 0 && !detail::is_switched_to_nosync()) {
      detail::cuda::report_failure("free the blocks of a nosync_scope", detail::cuda::free_own_kept_blocks);
    }
  }

  /// Waits for the default stream. Throws `thrust::system_error` if work on it has failed.
  void wait() const { detail::make_up_skipped_waits(); }
#else
  nosync_scope() {}   // NOLINT(*-use-equals-default): compilers would warn that a trivial scope is unused.
  ~nosync_scope() {}  // NOLINT(*-use-equals-default)

  void wait() const {}
#endif
};

THRUST_EXT_NAMESPACE_END
