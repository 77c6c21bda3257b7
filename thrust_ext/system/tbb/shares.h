// Shares items among TBB's threads so that each thread gets the same ones from call to call, and finds them
// in its cache. A thread that has done its own share helps with the others, so nobody waits for a late one.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <thrust_ext/system/cpp/block_values.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::tbb {

// An arena keeps its size under a `global_control`, which only withholds the workers.
inline size_t allowed_threads() {
  return smaller(static_cast<size_t>(::tbb::this_task_arena::max_concurrency()),
                 ::tbb::global_control::active_value(::tbb::global_control::max_allowed_parallelism));
}

// Every thread reads the work, so it shares no line with what the caller and TBB write to the stack.
template <class Work>
struct alignas(2 * cpp::line_bytes) isolated {
  Work work;
};

inline constexpr size_t max_shares = 64;
// A thread claims its share in up to this many steps. The steps that it has not reached are open to helpers.
inline constexpr size_t share_steps = 8;

// `Reference` is always a `work_reference`. As a template, this is compiled only in a file that calls it.
template <class Reference>
__attribute__((noinline)) void run_in_shares(size_t items, size_t grain, Reference work,
                                             ::tbb::task_group_context& context) {
  struct alignas(2 * cpp::line_bytes) share {
    size_t next;
    size_t end;
  };
  const size_t threads = smaller(ceil_div(items, grain), tbb::allowed_threads());
  const size_t count = smaller(threads, max_shares);
  cpp::block_values<share> shares(count);
  for (size_t i = 0; i != count; ++i) {
    shares[i] = {items * i / count, items * (i + 1) / count};
  }
  const size_t step = larger(grain, ceil_div(items, threads * share_steps));
  const auto take_part = [=, all = shares.data(), &context](const ::tbb::blocked_range<size_t>& /*task*/) {
    const auto own = static_cast<size_t>(::tbb::this_task_arena::current_thread_index());
    for (size_t i = 0; i != count; ++i) {
      share& from = all[(own + i) % count];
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

}  // namespace detail::tbb
THRUST_EXT_NAMESPACE_END
