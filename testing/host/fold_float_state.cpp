// A thread whose floating-point state is not the default one gets stock's results.
#include <testing/support/device.h>
#include <thrust/count.h>
#include <thrust/find.h>
#include <thrust/transform.h>
#include <cfenv>
#include <cmath>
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
TEST_F(FloatState, ASearchTrapsOnNothingPastItsMatch) {
  values[700] = -1;
  values[701] = std::nanf("");
  ASSERT_NE(feenableexcept(FE_INVALID), -1);
  EXPECT_EQ(thrust::find_if(thrust::host, values.begin(), values.end(), _1 < 0.0F) - values.begin(), 700);
}

TEST_F(FloatState, SubnormalsAreZeroOnlyWhereTheyAreOnStock) {
  constexpr unsigned subnormals_are_zero = 0x40;
  values.assign(1000, std::numeric_limits<float>::denorm_min());
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | subnormals_are_zero);
  EXPECT_EQ(thrust::count(thrust::device, values.begin(), values.end(), 0.0F),
            thrust::count(stock_device(), values.begin(), values.end(), 0.0F));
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
