// What a program may lean on in its threads: forks, their floating-point state, their limit and one functor.
#include <sys/wait.h>
#include <testing/support/threads.h>
#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

#include <limits>
#include <mutex>
#include <thread>

namespace thread_conditions {

using thrust::placeholders::_1;

constexpr size_t long_count = shared_size + 1001;

#if THRUST_EXT_HAS_TBB || THRUST_EXT_HAS_OMP
// Each of these has a process of its own, whose threads have not started.
void expect_success(bool (*program)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(program() ? 0 : 1), testing::ExitedWithCode(0), "");
}

bool holds_in_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    std::_Exit(check() ? 0 : 1);
  }
  int status = 1;
  return waitpid(child, &status, 0) == child && status == 0;
}

enum class outcome : char { wrong, left, shared };

outcome scan_by_key() {
  std::vector<int> ints(long_count, 1);
  const std::string trace = trace_of([&] {
    thrust::inclusive_scan_by_key(thrust::device, ints.begin(), ints.end(), ints.begin(), ints.begin());
  });
  if (ints.back() != long_count) {
    return outcome::wrong;
  }
  return mentions(trace, "path=blocks") ? outcome::shared : outcome::left;
}

void fill_on_stock() {
  std::vector<int> ints(long_count);
  thrust::fill(stock_device(), ints.begin(), ints.end(), 1);
}

// Stock runs a scan by key on one thread, and a fill on all.
TEST(Forks, HangNoChildThatWorksOnStock) {
  static bool is_right = false;
  expect_success([] {
    with_threads(4, [] {
      fill_on_stock();
      is_right =
          holds_in_child([] { return scan_by_key() == outcome::left; }) && scan_by_key() == outcome::shared;
    });
    return is_right;
  });
}

#if THRUST_EXT_HAS_OMP
TEST(Forks, EndATeamThatStockWouldNotHaveStarted) {
  static bool is_right = false;
  expect_success([] {
    with_threads(4, [] {
      is_right = scan_by_key() == outcome::shared && holds_in_child([] { return fill_on_stock(), true; }) &&
                 scan_by_key() == outcome::shared;
    });
    return is_right;
  });
}
#else
// TBB's workers cannot be ended before a fork.
TEST(Forks, FindNoWorkersThatStockWouldNotHaveStarted) {
  if (tbb::this_task_arena::max_concurrency() < 2) {
    GTEST_SKIP() << "needs two cores";
  }
  expect_success([] {
    const auto copy_if_is_shared = [] {
      const std::vector<int> ints(long_count, 1);
      std::vector<int> out(long_count);
      return mentions(
          trace_of([&] { thrust::copy_if(thrust::device, ints.begin(), ints.end(), out.begin(), _1 > 0); }),
          "path=blocks");
    };
    const bool was_shared = copy_if_is_shared();
    fill_on_stock();
    return !was_shared && copy_if_is_shared();
  });
}
#endif

#ifdef __x86_64__
TEST(Workers, HaveTheCallersFloatingPointState) {
  static bool is_right = false;
  expect_success([] {
    const unsigned usual = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(usual | 0x8040U);  // Subnormals are zero while the workers start.
    with_threads(4, [=] {
      fill_on_stock();
      __builtin_ia32_ldmxcsr(usual);
      const std::vector<float> tiny(long_count, std::numeric_limits<float>::denorm_min());
      std::vector<float> out(long_count);
      const std::string trace = trace_of([&] {
        is_right =
            thrust::copy_if(thrust::device, tiny.begin(), tiny.end(), out.begin(), _1 > 0.F) == out.end();
      });
      is_right = is_right && mentions(trace, "path=blocks");
    });
    return is_right;
  });
}
#endif

// Two passes on one thread would take twice as long as stock's one.
TEST(ThreadLimits, OfOneLeaveSharedWorkToStock) {
  with_threads(4, [] {
    ASSERT_EQ(scan_by_key(), outcome::shared);
#if THRUST_EXT_HAS_TBB
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 1);
#else
#pragma omp teams num_teams(1) thread_limit(1)
#endif
    [] { EXPECT_EQ(scan_by_key(), outcome::left); }();
  });
}
#endif

#if THRUST_EXT_HAS_OMP
TEST(SharedFunctors, AreOneObjectForAllThreads) {
  const pretend_processor without_cache({true, 0, 1});
  const std::vector<int> in(long_count);
  std::vector<int> out(long_count);
  const auto draw = [next = 0](int /*x*/) mutable { return __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED); };
  with_threads(4, [&] {
    const std::string trace =
        trace_of([&] { thrust::transform(thrust::device, in.begin(), in.end(), out.begin(), draw); });
    EXPECT_TRUE(mentions(trace, "algorithm=transform"));
    EXPECT_EQ(*std::max_element(out.begin(), out.end()), long_count - 1);
    EXPECT_EQ(
        TAKEN(long_count, thrust::remove_copy_if(thrust::device, in.begin(), in.end(), out.begin(), draw)) -
            out.begin(),
        1);
  });
}
#endif

}  // namespace thread_conditions
