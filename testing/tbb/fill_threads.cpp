// How the TBB system shares out a run.
#include <gtest/gtest.h>
#include <thrust_ext/system/tbb/arena.h>

#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace {

struct observed_split {
  std::map<size_t, size_t> parts;
  std::set<std::thread::id> threads;
};

observed_split split_in_arena(int concurrency, size_t address, size_t bytes, bool may_steal = false) {
  observed_split seen;
  std::mutex mutex;
  tbb::task_arena(concurrency).execute([&] {
    thrust_ext::detail::tbb::arena_threads::split_evenly(address, bytes, may_steal,
                                                         [&](size_t begin, size_t end) {
                                                           const std::lock_guard lock(mutex);
                                                           EXPECT_TRUE(seen.parts.emplace(begin, end).second);
                                                           seen.threads.insert(std::this_thread::get_id());
                                                         });
  });
  return seen;
}

TEST(TbbThreads, PartsCoverTheRunAndMeetOnPageBoundaries) {
  constexpr size_t address = 0x10007;
  constexpr size_t bytes = 10'000'019;
  const auto parts = split_in_arena(2, address, bytes).parts;
  EXPECT_EQ(parts.size(), 2U);
  size_t covered = 0;
  for (const auto& [begin, end] : parts) {
    EXPECT_EQ(begin, covered);
    EXPECT_TRUE(end == bytes || (address + end) % 4096 == 0);
    covered = end;
  }
  EXPECT_EQ(covered, bytes);
  EXPECT_EQ(split_in_arena(2, address, bytes).parts, parts);
}

TEST(TbbThreads, StolenPiecesCoverTheRunOnce) {
  size_t covered = 0;
  for (const auto& [begin, end] : split_in_arena(2, 0x10007, 10'000'019, true).parts) {
    EXPECT_EQ(begin, covered);
    covered = end;
  }
  EXPECT_EQ(covered, 10'000'019U);
}

TEST(TbbThreads, SmallRunsAndArenasOfOneStayOnTheCallingThread) {
  for (const observed_split& seen : {split_in_arena(2, 0, 100'000), split_in_arena(1, 0, 100'000'000)}) {
    EXPECT_EQ(seen.parts.size(), 1U);
    EXPECT_EQ(seen.threads, std::set{std::this_thread::get_id()});
  }
}

}  // namespace
