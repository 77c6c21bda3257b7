// How TBB's threads share an unknown functor's work.
#include <testing/support/threads.h>
#include <thrust/for_each.h>

#include <future>

namespace {

// The first element waits for one near the end of the same thread's share, so another thread must take that.
TEST(TbbShares, OfABusyThreadGoToOthers) {
  constexpr int threads = 4;
  std::vector<int> visits(100'000);
  std::promise<void> was_helped;
  std::future_status waited = std::future_status::deferred;
  const auto visit = [&](int& each) {
    ++each;
    if (&each == visits.data()) {
      waited = was_helped.get_future().wait_for(std::chrono::minutes(1));
    } else if (&each == &visits[visits.size() / threads - 1]) {
      was_helped.set_value();
    }
  };
  with_threads(threads, [&] {
    const std::string trace =
        trace_of([&] { thrust::for_each(thrust::device, visits.begin(), visits.end(), visit); });
    EXPECT_TRUE(mentions(trace, "algorithm=for_each system=tbb"));
  });
  EXPECT_EQ(waited, std::future_status::ready);
  EXPECT_TRUE(visits == std::vector<int>(visits.size(), 1));
}

TEST(TbbShares, AreNotTriedWhileSeveralThreadsCall) {
  std::vector<int> visits(100'000);
  const auto visit_all = [&] {
    thrust::for_each(thrust::device, visits.begin(), visits.end(), [](int& each) { ++each; });
  };
  with_threads(4, [&] {
    EXPECT_TRUE(mentions(trace_of(visit_all), "algorithm=for_each system=tbb"));
    std::async(std::launch::async, visit_all).get();
    EXPECT_EQ(trace_of(visit_all), "");
  });
  EXPECT_TRUE(visits == std::vector<int>(visits.size(), 3));
}

}  // namespace
