// On the host, programs rely on the order of the sequential system, and on exceptions.
#include <testing/support/device.h>
#include <thrust_ext/generate.h>
#include <thrust_ext/transform.h>

#include <numeric>

namespace {

// Each test turns all ones into 1, 2, 3 and so on, which works only in order.
class SequentialOrder : public testing::Test {
 protected:
  void TearDown() override {
    std::vector<int> expected(values.size());
    std::iota(expected.begin(), expected.end(), 1);
    EXPECT_EQ(values, expected);
  }

  std::vector<int> values = std::vector<int>(5000, 1);
  int* const first = values.data();
  int* const last = first + values.size();
};

TEST_F(SequentialOrder, PartlyOverlappingRangesGoToStock) {
  EXPECT_EQ(trace_of([&] {
              thrust::transform(thrust_ext::host, first, last - 1, first + 1, thrust::placeholders::_1 + 1);
            }),
            "");
}

TEST_F(SequentialOrder, SoDoesAnOverlappingSecondInput) {
  thrust::transform(thrust_ext::host, first + 1, last, first, first + 1, std::plus<>{});
}

TEST_F(SequentialOrder, AFunctorWithStateSeesEarlierResults) {
  thrust::tabulate(thrust_ext::host, first, last,
                   [out = first](std::ptrdiff_t i) { return i == 0 ? 1 : out[i - 1] + 1; });
}

TEST_F(SequentialOrder, AnAddressLeadsToEarlierResults) {
  thrust::transform(thrust_ext::host, first + 1, last, first + 1, [](const int& x) { return x + (&x)[-1]; });
}

TEST_F(SequentialOrder, SoDoesAPointerInTheInput) {
  std::vector<int*> previous(values.size() - 1);
  std::iota(previous.begin(), previous.end(), first);
  thrust::transform(thrust_ext::host, previous.begin(), previous.end(), first + 1,
                    [](int* x) { return *x + 1; });  // NOLINT(*-non-const-parameter)
}

TEST_F(SequentialOrder, SoDoesAGlobal) {
  static const int* out = nullptr;
  out = first;
  const pretend_processor no_cache({true, 0, 1});
  thrust::tabulate(thrust_ext::host, first, last,
                   [](std::ptrdiff_t i) { return i == 0 ? 1 : out[i - 1] + 1; });
}

TEST(HostCounters, ThatWrapRunToTheirEndOnOneThread) {
  const thrust::counting_iterator<std::uint8_t> first(246);
  std::vector<int> values(11, -1);
  EXPECT_EQ(thrust::transform(thrust::host, first, first + 10, values.begin(), thrust::placeholders::_1 + 1),
            values.end() - 1);
  EXPECT_EQ(values, (std::vector<int>{247, 248, 249, 250, 251, 252, 253, 254, 255, 256, -1}));
}

#if THRUST_VERSION >= 300100
TEST(HostCounters, WithAStrideWriteOneElementForEachStep) {
  const auto first = thrust::make_counting_iterator(0, 4);
  std::vector<int> values(4000, -1);
  thrust::transform(thrust_ext::host, first, first + 1000, values.begin(), thrust::placeholders::_1 + 1);
  EXPECT_EQ(values[999], 3997);
  EXPECT_EQ(std::count(values.begin(), values.end(), -1), 3000);
}
#endif

struct throw_at_3001 {
  int operator()(std::ptrdiff_t i) const {
    if (i == 3001) {
      throw std::range_error("3001");
    }
    return 1;
  }
};

TEST(HostExceptions, ReachTheCallerWithTheEarlierResultsStored) {
  on_every_path([] {
    std::vector<int> values(5000, 0);
    EXPECT_THROW(thrust::tabulate(thrust_ext::host, values.begin(), values.end(), throw_at_3001{}),
                 std::range_error);
    std::vector<int> expected(3001, 1);
    expected.resize(5000, 0);
    EXPECT_EQ(values, expected);
#if !THRUST_EXT_HAS_OMP  // There an exception ends the program, on stock too.
    EXPECT_THROW(thrust::tabulate(thrust::device, values.begin(), values.end(), throw_at_3001{}),
                 std::range_error);
#endif
  });
}

TEST(HostTransformStores, StreamPastTheCacheUnlessInPlace) {
  if (!THRUST_EXT_X86) {
    GTEST_SKIP() << "the portable path does not stream";
  }
  const pretend_processor no_cache({true, 0, 1});
  std::vector<int> in(5000, 1);
  std::vector<int> out(5000, 1);
  const auto trace_into = [&](std::vector<int>& target) {
    return trace_of([&] {
      thrust::transform(thrust_ext::device, in.begin(), in.end(), target.begin(), std::negate<>{});
    });
  };
  // A busy machine can make a page look untouched once.
  EXPECT_TRUE(mentions(trace_into(out) + trace_into(out) + trace_into(out), "path=streamed"));
  EXPECT_TRUE(mentions(trace_into(in), "path=cached"));
}

}  // namespace
