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
              thrust::transform(thrust::host, first, last - 1, first + 1, thrust::placeholders::_1 + 1);
            }),
            "");
}

TEST_F(SequentialOrder, SoDoesAnOverlappingSecondInput) {
  thrust::transform(thrust::host, first + 1, last, first, first + 1, std::plus<>{});
}

TEST_F(SequentialOrder, AFunctorWithStateSeesEarlierResults) {
  thrust::tabulate(thrust::host, first, last,
                   [out = first](std::ptrdiff_t i) { return i == 0 ? 1 : out[i - 1] + 1; });
}

TEST_F(SequentialOrder, AGeneratorKeepsItsState) {
  thrust::generate(thrust::host, first, last, [next = 0]() mutable { return ++next; });
}

TEST_F(SequentialOrder, AnAddressLeadsToEarlierResults) {
  thrust::transform(thrust::host, first + 1, last, first + 1, [](const int& x) { return x + (&x)[-1]; });
}

TEST_F(SequentialOrder, SoDoesAPointerInTheInput) {
  std::vector<int*> previous(values.size() - 1);
  std::iota(previous.begin(), previous.end(), first);
  thrust::transform(thrust::host, previous.begin(), previous.end(), first + 1,
                    [](int* x) { return *x + 1; });  // NOLINT(*-non-const-parameter)
}

TEST_F(SequentialOrder, SeqKeepsItEvenThroughAGlobal) {
  static const int* out = nullptr;
  out = first;
  thrust::tabulate(thrust::seq, first, last, [](std::ptrdiff_t i) { return i == 0 ? 1 : out[i - 1] + 1; });
}

TEST_F(SequentialOrder, StatelessGeneratorsAreCalledInOrder) {
  static int next = 0;
  next = 0;
  EXPECT_TRUE(mentions(trace_of([&] { thrust::generate(thrust::host, first, last, [] { return ++next; }); }),
                       "generate"));
}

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
    EXPECT_THROW(thrust::tabulate(thrust::host, values.begin(), values.end(), throw_at_3001{}),
                 std::range_error);
    std::vector<int> expected(3001, 1);
    expected.resize(5000, 0);
    EXPECT_EQ(values, expected);
    EXPECT_THROW(thrust::tabulate(thrust::device, values.begin(), values.end(), throw_at_3001{}),
                 std::range_error);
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
      thrust::transform(thrust::device, in.begin(), in.end(), target.begin(), [](int x) { return -x; });
    });
  };
  EXPECT_TRUE(mentions(trace_into(out), "path=streamed"));
  EXPECT_TRUE(mentions(trace_into(in), "path=cached"));
}

}  // namespace
