// How a fold's threads end.
#include <tbb/task_group.h>
#include <testing/support/device.h>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/find.h>

#include <atomic>

namespace {

TEST(FoldThreads, ASearchStopsEarly) {
  std::vector<int> values(size_t{8} << 20U);
  values[100] = 1;
  std::atomic<size_t> calls{0};
  const auto counted = [&calls](int x) { return ++calls, x == 1; };
  EXPECT_EQ(thrust::find_if(thrust::device, values.begin(), values.end(), counted) - values.begin(), 100);
  EXPECT_LT(calls, values.size() / 2);
}

TEST(FoldThreads, APredicatesExceptionReachesTheCaller) {
  std::vector<int> values(100'000);
  values[77'777] = 1;
  const auto throwing = [](int x) { return x == 1 ? throw std::domain_error("one") : false; };
  EXPECT_EQ(refusal_of<std::domain_error>(
                [&] { return thrust::find_if(thrust::device, values.begin(), values.end(), throwing); }),
            "one");
  EXPECT_EQ(refusal_of<std::domain_error>(
                [&] { return thrust::count_if(thrust::device, values.begin(), values.end(), throwing); }),
            "one");
}

// The answers mean nothing, as on stock, but they lie in the range.
TEST(FoldThreads, ACancelledTaskReturns) {
  const std::vector<int> values(4'000'000, 1);
  const int* const first = values.data();
  const int* const last = first + values.size();
  const std::string trace = trace_of([&] {
    tbb::task_group group;
    group.run_and_wait([&] {
      group.cancel();
      EXPECT_LE(thrust::count(thrust::device, first, last, 1), last - first);
      EXPECT_EQ(thrust::find(thrust::device, first, last, 2), last);
      EXPECT_EQ(thrust::max_element(thrust::device, first, last), first);
    });
  });
  EXPECT_TRUE(mentions(trace, "max_element"));
}

}  // namespace
