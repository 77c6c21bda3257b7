// The systems that this translation unit can serve, and how a call on one is watched for the trace.
#pragma once

#include <thrust_ext/dispatch/policies.h>
#include <thrust_ext/report/trace.h>
#include <thrust_ext/system/host/executors/serial.h>

#ifdef _OPENMP
#include <thrust_ext/system/host/executors/omp.h>
#endif
#if THRUST_EXT_HAS_TBB
#include <thrust_ext/dispatch/tbb_policies.h>
#endif
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/dispatch/cuda/policies.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

THRUST_EXT_SERVE(host::seq_system, thrust::system::detail::sequential::execution_policy);
THRUST_EXT_SERVE(host::system, thrust::system::cpp::detail::execution_policy);
#ifdef _OPENMP
THRUST_EXT_SERVE(omp::system, thrust::system::omp::detail::execution_policy);
#endif

inline bool is_worker_thread() {
  bool is_worker = false;
#ifdef _OPENMP
  is_worker |= omp_get_thread_num() > 0;
#endif
#if THRUST_EXT_HAS_TBB
  is_worker |= ::tbb::this_task_arena::current_thread_index() > 0;
#endif
  return is_worker;
}

THRUST_EXT_QUICK_TO_COMPILE bool works_for_another_call() noexcept {
  return __atomic_load_n(&process::calls_with_workers, __ATOMIC_RELAXED) != 0 && detail::is_worker_thread();
}

// Lives through one call. While no switch is set, it costs a test at each end.
class watch {
 public:
  template <class System>
  THRUST_EXT_ALWAYS_INLINE watch(System /*system*/, const char* algorithm, size_t bytes, reason why)
      : is_on_(detail::is_watched()) {
    if (__builtin_expect(is_on_, false)) {
      const bool is_inner = std::is_same_v<System, host::seq_system> && detail::works_for_another_call();
      process::begin_call(is_inner ? nullptr : algorithm, System::name, bytes, static_cast<unsigned>(why),
                          System::uses_workers);
    }
  }
  watch(const watch&) = delete;
  watch& operator=(const watch&) = delete;
  THRUST_EXT_ALWAYS_INLINE ~watch() {
    if (__builtin_expect(is_on_, false)) {
      process::end_call();
    }
  }

  // Returns whether the call was taken.
  THRUST_EXT_ALWAYS_INLINE bool record(outcome how) const {
    if (__builtin_expect(is_on_, false)) {
      process::record_outcome(static_cast<unsigned>(how.why), how.traced_path);
    }
    return how.why == reason::none;
  }

 private:
  bool is_on_;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
