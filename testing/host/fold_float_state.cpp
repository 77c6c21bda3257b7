// A thread whose floating-point state is not the default one gets stock's results.
#include <testing/support/device.h>
#include <thrust/count.h>
#include <thrust/find.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <cfenv>
#include <cmath>
#include <functional>
#include <limits>

namespace {

using thrust::placeholders::_1;

class FloatState : public testing::Test {
 protected:
  // The system's threads start before the state changes, and so keep the default one.
  FloatState() {
    std::fegetenv(&before_);
    thrust::fill(stock_device(), values.begin(), values.end(), 1.0F);
  }
  ~FloatState() override { std::fesetenv(&before_); }

  std::vector<float> values = std::vector<float>(1000);

 private:
  std::fenv_t before_{};
};

#ifdef __x86_64__
void treat_subnormals_as_zero() {
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x40U);
}

TEST_F(FloatState, ASearchTrapsOnNothingPastItsMatch) {
  values[700] = -1;
  values[701] = std::nanf("");
  ASSERT_NE(feenableexcept(FE_INVALID), -1);
  EXPECT_EQ(thrust::find_if(thrust::host, values.begin(), values.end(), _1 < 0.0F) - values.begin(), 700);
}

TEST_F(FloatState, SubnormalsAreZeroOnlyWhereTheyAreOnStock) {
  values.assign(1000, std::numeric_limits<float>::denorm_min());
  treat_subnormals_as_zero();
  EXPECT_EQ(thrust::count(thrust::device, values.begin(), values.end(), 0.0F),
            thrust::count(stock_device(), values.begin(), values.end(), 0.0F));
}

TEST_F(FloatState, ASumKeepsTheSubnormalsThatStockKeeps) {
  values.assign(1000, std::numeric_limits<float>::min() / 2);  // Exact in any order.
  treat_subnormals_as_zero();
  EXPECT_EQ(thrust::reduce(thrust::device, values.begin(), values.end()),
            thrust::reduce(stock_device(), values.begin(), values.end()));
}

// Stock compares such keys, and so finds them all equal.
TEST_F(FloatState, ASortKeepsTheOrderOfSubnormalsThatAreZero) {
  constexpr float least = std::numeric_limits<float>::denorm_min();
  std::vector<float> keys{3 * least, least, 2 * least, 0};
  std::vector<int> seconds(keys.size());
  const std::vector<int> in_order{0, 1, 2, 3};
  std::vector<int> places = in_order;
  const auto zipped = thrust::make_zip_iterator(keys.begin(), seconds.begin());
  treat_subnormals_as_zero();
  thrust::stable_sort_by_key(thrust::seq, zipped, zipped + 4, places.begin());
  EXPECT_EQ(places, in_order);
  thrust::stable_sort_by_key(thrust::seq, keys.begin(), keys.end(), places.begin(), std::less<float>{});
  EXPECT_EQ(places, in_order);
}
#endif

TEST_F(FloatState, ResultsRoundAsOnStock) {
  std::vector<float> expected(values.size());
  std::fesetround(FE_DOWNWARD);
  const volatile double tenth = 0.1;
  thrust::fill(thrust::device, values.begin(), values.end(), +tenth);
  thrust::fill(stock_device(), expected.begin(), expected.end(), +tenth);
  EXPECT_EQ(values, expected);
  thrust::transform(thrust::device, values.begin(), values.end(), values.begin(), _1 + 1.0F);
  thrust::transform(stock_device(), expected.begin(), expected.end(), expected.begin(), _1 + 1.0F);
  EXPECT_EQ(values, expected);
}

}  // namespace
