// The TBB system: an executor that shares the host's work among the caller's arena.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <thrust/detail/preprocessor.h>
#include <thrust_ext/system/host/blocks.h>
#include <atomic>
#include <thread>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::tbb {

// An arena keeps its size under a `global_control`, which only withholds the workers.
inline size_t allowed_threads() {
  return smaller(static_cast<size_t>(::tbb::this_task_arena::max_concurrency()),
                 ::tbb::global_control::active_value(::tbb::global_control::max_allowed_parallelism));
}

// <unistd.h> declares names that a program may use, and an older glibc's pthread_atfork needs -pthread.
extern "C" int thrust_ext_getpid() noexcept asm(THRUST_PP_STRINGIZE(__USER_LABEL_PREFIX__) "getpid");
THRUST_EXT_PER_LIBRARY inline const int first_process_id = thrust_ext_getpid();

// Every thread reads the work, so it shares no line with what the caller and TBB write to the stack.
template <class Work>
struct alignas(2 * host::line_bytes) isolated {
  Work work;
};

inline constexpr size_t max_shares = 64;
// A share is claimed in this many steps. With fewer, stock would share out uneven work better.
inline constexpr size_t max_share_steps = 48;

// Less aligned, its atomic operations would need libatomic under clang++.
struct alignas(std::uint64_t) step_range {
  std::uint32_t begin;
  std::uint32_t end;
};

struct alignas(2 * host::line_bytes) share {
  std::atomic<step_range> unclaimed;
};

// Each thread gets the same share from call to call, and finds it in its cache. A thread that has done its
// own takes over the second half of another, so nobody waits for a late one. As a template, this is
// compiled only in a file that calls it.
template <class Reference>
__attribute__((noinline)) void run_in_shares(size_t items, size_t grain, Reference work,
                                             ::tbb::task_group_context& context) {
  const size_t threads = smaller(ceil_div(items, grain), tbb::allowed_threads());
  const size_t count = smaller(threads, max_shares);
  const auto steps =
      static_cast<std::uint32_t>(larger(1, smaller(items / grain, threads * max_share_steps) / count));
  host::block_values<share> shares(count);
  for (std::uint32_t i = 0; i != count; ++i) {
    shares[i].unclaimed.store({i * steps, (i + 1) * steps}, std::memory_order_relaxed);
  }
  // A long step starts on a whole line if the range does, so that its vectors are aligned.
  const size_t unit = items / (count * steps) >= host::kib ? host::line_bytes : 1;
  const auto start_of = [=, all = count * steps](size_t step) {
    return step == all ? items : items * step / all & ~(unit - 1);
  };
  const auto take_part = [=, all = shares.data(), &context](const ::tbb::blocked_range<size_t>& /*task*/) {
    const size_t own = static_cast<size_t>(::tbb::this_task_arena::current_thread_index()) % count;
    step_range own_seen{};
    // Going through `own ^ i`, the helpers start on different shares. What a helper claims becomes its own
    // share, so that others can help with that in turn.
    for (size_t i = 0; i != 2 * count && !context.is_group_execution_cancelled();) {
      step_range seen = (own ^ i) < count ? all[own ^ i].unclaimed.load() : step_range{};
      own_seen = i == 0 ? seen : own_seen;
      const std::uint32_t cut = i == 0 ? seen.begin + 1 : (seen.begin + seen.end) / 2;
      const step_range front{seen.begin, cut};
      const step_range back{cut, seen.end};
      if (seen.begin == seen.end) {
        ++i;
      } else if (all[own ^ i].unclaimed.compare_exchange_weak(seen, i == 0 ? back : front)) {
        const step_range claimed = i == 0 ? front : back;
        if (claimed.end - claimed.begin > 1 &&
            all[own].unclaimed.compare_exchange_strong(own_seen, claimed)) {
          i = 0;
        } else {
          work(start_of(claimed.begin), start_of(claimed.end));
        }
      }
    }
  };
  ::tbb::parallel_for(::tbb::blocked_range<size_t>(0, threads), take_part, ::tbb::static_partitioner(),
                      context);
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

  static bool is_crowded() { return host::has_several_callers() || threads() > cores(); }
  // TBB can hang in a forked child if the parent has workers. So we are never the first to use it in either.
  static bool may_add_threads() {
    return thrust_ext_getpid() == first_process_id && threads() <= cores() &&
           ::tbb::this_task_arena::current_thread_index() != ::tbb::task_arena::not_initialized;
  }

  template <class Work>
  static void split(size_t items, size_t grain, const Work& work, host::placement /*where*/ = {}) {
    const isolated<Work> copy{work};
    if (items <= grain) {
      host::reference_to(copy.work)(0, items);
    } else {
      run(items, grain, host::reference_to(copy.work), context::bound);
    }
  }

  // Each pass of an algorithm builds on all blocks of the one before, so cancelling the caller skips none.
  // And while the caller waits it starts no other task of the program's: where stock runs on one thread, it
  // may be holding a lock.
  template <class Work>
  static void share_blocks(size_t blocks, const Work& work, host::placement /*where*/) {
    const isolated<Work> copy{work};
    ::tbb::this_task_arena::isolate(
        [&] { run(blocks, 1, host::reference_to(copy.work), context::isolated); });
  }

 private:
  using context = ::tbb::task_group_context;

  template <class Reference>
  __attribute__((noinline)) static void run(size_t items, size_t grain, Reference work,
                                            context::kind_type kind) {
    context with_callers_float_state(kind, context::default_traits | context::fp_settings);
    // Threads that move between callers or cores keep no share in their caches. This split is stock's own.
    if (is_crowded()) {
      ::tbb::parallel_for(::tbb::blocked_range<size_t>(0, items, grain), work, with_callers_float_state);
    } else {
      tbb::run_in_shares(items, grain, work, with_callers_float_state);
    }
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
