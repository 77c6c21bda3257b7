// The TBB system: an executor that shares the host's work among the caller's arena.
#pragma once

#include <tbb/tick_count.h>
#include <thrust_ext/system/cpp/callers.h>
#include <thrust_ext/system/cpp/sequential.h>
#include <thrust_ext/system/tbb/call_history.h>
#include <thrust_ext/system/tbb/shares.h>
#include <thread>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::tbb {

inline constexpr std::uintptr_t with_callers_float_state =
    ::tbb::task_group_context::default_traits | ::tbb::task_group_context::fp_settings;

// Without shares and with a grain of 1, this is stock's own split.
template <class Reference>
void run_parts(size_t items, size_t grain, Reference work, bool uses_shares,
               ::tbb::task_group_context& context) {
  if (uses_shares) {
    tbb::run_in_shares(items, grain, work, context);
  } else {
    ::tbb::parallel_for(::tbb::blocked_range<size_t>(0, items, grain), work, ::tbb::auto_partitioner(),
                        context);
  }
}

template <class Reference>
__attribute__((noinline)) void run_by_history(size_t items, size_t grain, Reference work,
                                              call_history* history) {
  const bool uses_shares = history != nullptr && history->uses_shares(items);
  const ::tbb::tick_count start = history != nullptr ? ::tbb::tick_count::now() : ::tbb::tick_count();
  ::tbb::task_group_context context(::tbb::task_group_context::bound, with_callers_float_state);
  tbb::run_parts(items, grain, work, uses_shares, context);
  if (history != nullptr) {
    history->record(uses_shares, items, (::tbb::tick_count::now() - start).seconds());
  }
}

// Each pass of an algorithm builds on all blocks of the one before, so cancelling the caller skips none. And
// while the caller waits it starts no other task of the program's: where stock runs on one thread, it may be
// holding a lock.
template <class Reference>
__attribute__((noinline)) void run_isolated(size_t blocks, Reference work, bool uses_shares) {
  ::tbb::this_task_arena::isolate([&] {
    ::tbb::task_group_context context(::tbb::task_group_context::isolated, with_callers_float_state);
    tbb::run_parts(blocks, 1, work, uses_shares, context);
  });
}

struct arena : cpp::stock_traits {
  static constexpr const char* name = "tbb";
  static constexpr bool is_parallel = true;
  static constexpr bool stock_shares_merges = true;
  static constexpr size_t stock_min_shared_sort = 128 * cpp::kib;

  static size_t threads() { return tbb::allowed_threads(); }

  // Not const, so that tests can pretend to have more.
  THRUST_EXT_PER_LIBRARY static size_t& cores() {
    static size_t count = std::thread::hardware_concurrency();
    return count;
  }

  static bool is_crowded() { return threads() > cores(); }
  static bool may_add_threads() { return !is_crowded(); }

  template <class Work>
  THRUST_EXT_PER_LIBRARY static void split(size_t items, size_t grain, const Work& work,
                                           cpp::placement /*where*/ = {}) {
    static call_histories histories;
    const isolated<Work> copy{work};
    if (items <= grain) {
      cpp::reference_to(copy.work)(0, items);
    } else {
      tbb::run_by_history(items, grain, cpp::reference_to(copy.work), histories.of(items));
    }
  }

  template <class Work>
  static void share_blocks(size_t blocks, const Work& work, cpp::placement where) {
    const isolated<Work> copy{work};
    // With several callers, TBB moves its threads between them, so no thread keeps a share.
    tbb::run_isolated(blocks, cpp::reference_to(copy.work),
                      where != cpp::placement::free && !cpp::has_several_callers());
  }
};

using system = cpp::host_system<arena>;

// The system of a call that names no policy. Stock's parallel scans and `copy_if` take only TBB's tag, so a
// call with a policy gets the sequential ones.
struct tag_system : system {
  static constexpr bool stock_shares_scans = true;
  static constexpr bool stock_shares_copy_if = true;
};

}  // namespace detail::tbb
THRUST_EXT_NAMESPACE_END
