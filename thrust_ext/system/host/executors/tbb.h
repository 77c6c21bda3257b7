// The TBB system: an executor that shares the host's work among the caller's arena.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <thrust_ext/system/host/blocks.h>
#include <thrust_ext/system/host/executors/serial.h>
#include <thread>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::tbb {

// An arena keeps its size under a `global_control`, which only withholds the workers.
inline size_t allowed_threads() {
  return smaller(static_cast<size_t>(::tbb::this_task_arena::max_concurrency()),
                 ::tbb::global_control::active_value(::tbb::global_control::max_allowed_parallelism));
}

// Every thread reads the work, so it shares no line with what the caller and TBB write to the stack.
template <class Work>
struct alignas(2 * host::line_bytes) isolated {
  Work work;
};

inline constexpr size_t max_shares = 64;
// A thread claims a share in this many steps, and the others are open to helpers. With fewer, stock would
// share out uneven work better.
inline constexpr size_t share_steps = 32;

// Shares items among TBB's threads so that each thread gets the same ones from call to call, and finds them
// in its cache. A thread that has done its own share helps with the others, so nobody waits for a late one.
// `Reference` is always a `work_reference`. As a template, this is compiled only in a file that calls it.
template <class Reference>
__attribute__((noinline)) void run_in_shares(size_t items, size_t grain, Reference work,
                                             ::tbb::task_group_context& context) {
  struct alignas(2 * host::line_bytes) share {
    size_t next;
    size_t end;
  };
  const size_t threads = smaller(ceil_div(items, grain), tbb::allowed_threads());
  const size_t count = smaller(threads, max_shares);
  host::block_values<share> shares(count);
  for (size_t i = 0; i != count; ++i) {
    shares[i] = {items * i / count, items * (i + 1) / count};
  }
  const size_t step = larger(grain, ceil_div(items, threads * share_steps));
  const auto take_part = [=, all = shares.data(), &context](const ::tbb::blocked_range<size_t>& /*task*/) {
    const size_t own = static_cast<size_t>(::tbb::this_task_arena::current_thread_index()) % count;
    // In this order, the helpers start on different shares.
    for (size_t i = 0; i != 2 * count; ++i) {
      if ((own ^ i) >= count) {
        continue;
      }
      share& from = all[own ^ i];
      while (__atomic_load_n(&from.next, __ATOMIC_RELAXED) < from.end) {
        const size_t begin = __atomic_fetch_add(&from.next, step, __ATOMIC_RELAXED);
        if (context.is_group_execution_cancelled()) {
          return;
        }
        if (begin < from.end) {
          work(begin, detail::smaller(begin + step, from.end));
        }
      }
    }
  };
  ::tbb::parallel_for(::tbb::blocked_range<size_t>(0, threads), take_part, ::tbb::static_partitioner(),
                      context);
}

inline constexpr std::uintptr_t with_callers_float_state =
    ::tbb::task_group_context::default_traits | ::tbb::task_group_context::fp_settings;

template <class Reference>
__attribute__((noinline)) void run_bound(size_t items, size_t grain, Reference work) {
  ::tbb::task_group_context context(::tbb::task_group_context::bound, with_callers_float_state);
  tbb::run_in_shares(items, grain, work, context);
}

// Each pass of an algorithm builds on all blocks of the one before, so cancelling the caller skips none. And
// while the caller waits it starts no other task of the program's: where stock runs on one thread, it may be
// holding a lock.
template <class Reference>
__attribute__((noinline)) void run_isolated(size_t blocks, Reference work) {
  ::tbb::this_task_arena::isolate([&] {
    ::tbb::task_group_context context(::tbb::task_group_context::isolated, with_callers_float_state);
    tbb::run_in_shares(blocks, 1, work, context);
  });
}

struct arena : host::stock_traits {
  static constexpr const char* name = "tbb";
  static constexpr bool is_parallel = true;
  static constexpr bool stock_merges_in_parallel = true;
  static constexpr size_t stock_min_shared_sort = 128 * host::kib;

  static size_t threads() { return tbb::allowed_threads(); }

  // Not const, so that tests can pretend to have more.
  THRUST_EXT_PER_LIBRARY static size_t& cores() {
    static size_t count = std::thread::hardware_concurrency();
    return count;
  }

  static bool is_crowded() { return threads() > cores(); }
  static bool may_add_threads() { return !is_crowded(); }

  template <class Work>
  static void split(size_t items, size_t grain, const Work& work, host::placement /*where*/ = {}) {
    const isolated<Work> copy{work};
    if (items <= grain) {
      host::reference_to(copy.work)(0, items);
    } else {
      tbb::run_bound(items, grain, host::reference_to(copy.work));
    }
  }

  template <class Work>
  static void share_blocks(size_t blocks, const Work& work, host::placement /*where*/) {
    const isolated<Work> copy{work};
    tbb::run_isolated(blocks, host::reference_to(copy.work));
  }
};

using system = host::host_system<arena>;

// The system of a call that names no policy. Stock's parallel scans and `copy_if` take only TBB's tag, so a
// call with a policy gets the sequential ones.
struct tag_system : system {
  static constexpr bool stock_scans_in_parallel = true;
  static constexpr bool stock_selects_in_parallel = true;
};

}  // namespace detail::tbb
THRUST_EXT_NAMESPACE_END
