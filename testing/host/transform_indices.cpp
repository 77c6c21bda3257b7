// Sequences compute in 32-bit lanes, up to the last index that fits one.
#include <testing/support/device.h>
#include <thrust_ext/generate.h>

namespace {

namespace host = thrust_ext::detail::host;

TEST(HostIndices, StayExactUpTo31Bits) {
  auto op = thrust::placeholders::_1 & 0xF'0000'FFFF;
  constexpr size_t count = 10'000;
  for (const std::ptrdiff_t first : {INT32_MAX - 20'003L, INT32_MAX - 10'000L}) {
    std::vector<double> expected(count);
    std::generate(expected.begin(), expected.end(),
                  [&, i = first]() mutable { return static_cast<double>(op(i++)); });
    for (const auto kind : {host::store_kind::cached, host::store_kind::streamed}) {
      std::vector<double> actual(count, -1);
      const host::store_fence fence(kind);
      host::map_run<true>(kind, actual.data(), count, op, thrust_ext::detail::index_operand{first});
      EXPECT_EQ(actual, expected);
    }
  }
}

TEST(HostIndices, Past31BitsAreLeftToStock) {
  namespace ours = thrust_ext::detail;
  using maps = ours::maps_on<host::system, float*, ours::progression<float>, ours::index_operand>;
  float out = 0;
  EXPECT_EQ(
      maps::why_not_now(size_t{INT32_MAX} + 1, &out, ours::progression<float>{}, ours::index_operand{0}),
      ours::reason::element);
}

}  // namespace
