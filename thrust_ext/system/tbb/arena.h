// The TBB system: an executor that shares the host's work among the caller's arena.
#pragma once

#include <thrust_ext/system/cpp/host_tuning.h>
#include <thrust_ext/system/cpp/sequential.h>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::tbb {

// TBB is slow to compile, so all work shares one instance of it, through this reference.
struct work_reference {
  const void* work;
  void (*run)(const void* work, size_t begin, size_t end);

  void operator()(const ::tbb::blocked_range<size_t>& part) const { run(work, part.begin(), part.end()); }
};

struct arena {
  static constexpr const char* name = "tbb";
  static constexpr bool is_parallel = true;
  static constexpr bool stock_shares_functor = false;

  static size_t threads() { return static_cast<size_t>(::tbb::this_task_arena::max_concurrency()); }

  // With a grain of 1 this is stock's own split.
  template <class Work>
  static void split(size_t items, size_t grain, const Work& work, cpp::placement /*where*/ = {}) {
    // Every thread reads this, so it shares no line with what the caller and TBB write to the stack.
    struct alignas(2 * cpp::line_bytes) isolated {
      Work work;
    } const copy{work};
    const auto run = [](const void* from, size_t begin, size_t end) {
      static_cast<const isolated*>(from)->work(begin, end);
    };
    const work_reference reference{&copy, run};
    if (items <= grain) {
      reference.run(&copy, 0, items);
    } else {
      ::tbb::parallel_for(::tbb::blocked_range<size_t>(0, items, grain),
                          std::enable_if_t<sizeof(Work) != 0, work_reference>(reference));
    }
  }
};

using system = cpp::host_system<arena>;

}  // namespace detail::tbb
THRUST_EXT_NAMESPACE_END
