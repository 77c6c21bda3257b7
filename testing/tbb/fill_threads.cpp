// How the TBB system shares out a run.
#include <gtest/gtest.h>
#include <thrust_ext/system/host/executors/tbb.h>

#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace {

struct observed_split {
  std::map<size_t, size_t> parts;
  std::set<std::thread::id> threads;
};

observed_split split_in_arena(int concurrency, size_t items, size_t grain) {
  observed_split seen;
  std::mutex mutex;
  tbb::task_arena(concurrency).execute([&] {
    thrust_ext::detail::tbb::arena::split(items, grain, [&](size_t begin, size_t end) {
      const std::lock_guard lock(mutex);
      EXPECT_TRUE(seen.parts.emplace(begin, end).second);
      seen.threads.insert(std::this_thread::get_id());
    });
  });
  return seen;
}

TEST(TbbThreads, PartsCoverTheRunOnce) {
  const auto parts = split_in_arena(2, 10'000'019, 1000).parts;
  EXPECT_GT(parts.size(), 1U);
  size_t covered = 0;
  for (const auto& [begin, end] : parts) {
    EXPECT_EQ(begin, covered);
    covered = end;
  }
  EXPECT_EQ(covered, 10'000'019U);
}

TEST(TbbThreads, SmallRunsAndArenasOfOneStayOnTheCallingThread) {
  for (const observed_split& seen : {split_in_arena(2, 1000, 1000), split_in_arena(1, 100'000'000, 1)}) {
    EXPECT_EQ(seen.threads, std::set{std::this_thread::get_id()});
  }
}

}  // namespace
