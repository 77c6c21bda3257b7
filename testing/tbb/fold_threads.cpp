// How a fold's threads end.
#include <testing/support/device.h>
#include <thrust/count.h>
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

}  // namespace
