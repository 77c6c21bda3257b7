// The TBB system: an executor that shares the host's work among the caller's arena.
#pragma once

#include <tbb/tick_count.h>
#include <thrust_ext/system/cpp/sequential.h>
#include <thrust_ext/system/tbb/shares.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::tbb {

// A longer call gains nothing from the caches. TBB's own loop evens it out better, because it splits on
// demand.
inline constexpr double max_short_call_seconds = 200e-6;
// On fewer items, reading the clock would cost more than the caches save.
inline constexpr size_t min_timed_items = 256;

// What past calls of one kind have shown: up to how many items they are short.
class call_history {
 public:
  bool is_short(size_t items) const { return items <= __atomic_load_n(&short_items_, __ATOMIC_RELAXED); }

  void record(size_t items, double seconds) {
    const bool was_short = is_short(items);
    if (was_short ? seconds > 2 * max_short_call_seconds : seconds < max_short_call_seconds) {
      __atomic_store_n(&short_items_, was_short ? items - 1 : items, __ATOMIC_RELAXED);
    }
  }

 private:
  size_t short_items_ = 0;
};

template <class Reference>
__attribute__((noinline)) void run_by_history(size_t items, size_t grain, Reference work,
                                              call_history& history) {
  if (items < min_timed_items) {
    ::tbb::parallel_for(::tbb::blocked_range<size_t>(0, items, grain), work);
    return;
  }
  const ::tbb::tick_count start = ::tbb::tick_count::now();
  if (history.is_short(items)) {
    ::tbb::task_group_context context;
    tbb::run_in_shares(items, grain, work, context);
  } else {
    ::tbb::parallel_for(::tbb::blocked_range<size_t>(0, items, grain), work);
  }
  history.record(items, (::tbb::tick_count::now() - start).seconds());
}

struct arena {
  static constexpr const char* name = "tbb";
  static constexpr bool is_parallel = true;
  static constexpr bool stock_shares_functor = false;
  static constexpr bool stock_is_static = false;

  static size_t threads() { return static_cast<size_t>(::tbb::this_task_arena::max_concurrency()); }

  // A thread that finds no core holds up no other.
  static bool is_crowded() { return false; }

  template <class Work>
  static void split(size_t items, size_t grain, const Work& work, cpp::placement /*where*/ = {}) {
    static call_history history;
    const isolated<Work> copy{work};
    if (items <= grain) {
      copy.reference().run(&copy, 0, items);
    } else {
      tbb::run_by_history(items, grain, copy.reference(), history);
    }
  }

  // Each pass of an algorithm builds on all blocks of the one before, so cancelling the caller skips none.
  template <class Work>
  static void share_blocks(size_t blocks, const Work& work, cpp::placement /*where*/) {
    const isolated<Work> copy{work};
    ::tbb::task_group_context context(::tbb::task_group_context::isolated);
    tbb::run_in_shares(blocks, 1, copy.reference(), context);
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
