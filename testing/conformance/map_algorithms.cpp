// The element-wise algorithms write the bytes that stock writes, and no others.
#include <testing/support/scenes.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
#include <thrust/transform.h>
#include <thrust/uninitialized_copy.h>

namespace {

using MapAlgorithms = OnDevice;

constexpr bool on_cuda = THRUST_EXT_HAS_CUDA;
constexpr bool stock_copies_wide = on_cuda && thrust_ext::detail::stock_widens_copies;

template <class T>
const auto* as_signed(const T* first) {
  return reinterpret_cast<const signed char*>(first);
}

TEST_F(MapAlgorithms, Copy) {
  expect_same_effects<short>(
      !stock_copies_wide,
      SCENE_CALL(thrust::copy(on, as_signed(s.a), as_signed(s.a) + s.count, s.out) - s.out),
      SCENE_CALL(thrust::copy_n(on, as_signed(s.a) + 1, s.count, s.out) - s.out));
}

#if !THRUST_EXT_HAS_CUDA
TEST_F(MapAlgorithms, UninitializedCopy) {
  expect_same_effects<short>(true,
                             SCENE_CALL(thrust::uninitialized_copy(on, s.a, s.a + s.count, s.out) - s.out),
                             SCENE_CALL(thrust::uninitialized_copy_n(on, s.b, s.count, s.out) - s.out));
}
#endif

struct halve {
  template <class T>
  HOST_DEVICE void operator()(T& x) const {
    x = static_cast<T>(x / 2);
  }
};

struct move_second_to_first {
  template <class Tuple>
  HOST_DEVICE void operator()(Tuple both) const {
    thrust::get<0>(both) = thrust::get<1>(both);
  }
};

TEST_F(MapAlgorithms, ForEachGetsTheRealElements) {
  expect_same_effects<short>(THRUST_EXT_HAS_TBB != 0,
                             SCENE_CALL(thrust::for_each(on, s.out, s.out + s.count, halve{}) - s.out));
  expect_same_effects<short>(THRUST_EXT_HAS_TBB != 0, [](auto on, auto s) {
    const auto both = zip(thrust::device_pointer_cast(s.other_out), s.a);
    return thrust::for_each_n(on, both, s.count, move_second_to_first{}) - both;
  });
}

TEST_F(MapAlgorithms, CopyConvertsEachElement) {
  on_every_path([] {
    constexpr size_t count = 5000;
    const thrust::device_vector<byte> sixes(count, 6);
    const thrust::device_vector<int> integers(count, -3);
    const device_buffer flags(count);
    const device_buffer floats(count * sizeof(float));
    thrust::copy(sixes.begin(), sixes.end(), thrust::device_pointer_cast(flags.at<bool>(0)));
    thrust::copy(integers.begin(), integers.end(), thrust::device_pointer_cast(floats.at<float>(0)));
    EXPECT_TRUE(same_bytes(flags.read(), byte_vector(count, 1)));
    EXPECT_EQ(read_elements(floats.at<float>(0), count), std::vector<float>(count, -3));
  });
}

TEST_F(MapAlgorithms, CopyBetweenHostAndDeviceIsStocks) {
  on_every_path([] {
    const std::vector<signed char> small(5000, -2);
    thrust::device_vector<short> wide(small.size());
    std::vector<int> back(small.size());
    thrust::copy(small.begin(), small.end(), wide.begin());
    thrust::copy_n(wide.begin(), wide.size(), back.begin());
    EXPECT_EQ(back, std::vector<int>(small.size(), -2));
  });
}

TEST(HostMapAlgorithms, SequentialCopyShiftsLeft) {
  std::vector<int> values(10'000);
  std::iota(values.begin(), values.end(), 0);
  std::vector<int> expected(values.begin() + 1, values.end());
  expected.push_back(values.back());
  thrust::copy(thrust::seq, values.begin() + 1, values.end(), values.begin());
  EXPECT_EQ(values, expected);
}

TEST_F(MapAlgorithms, NegativeCountsTouchNothing) {
  if (device_is_sequential || on_cuda) {
    GTEST_SKIP() << "these calls are stock's on one thread and on CUDA";
  }
  const device_buffer buffer(64);
  byte* const to = buffer.at(32);
  EXPECT_EQ(thrust::copy_n(thrust::device, as_signed(buffer.at(8)), -5, to), to);
  EXPECT_EQ(thrust::fill_n(thrust::device, to, -5, 1), to);
  EXPECT_TRUE(same_bytes(buffer.read(), byte_vector(64, guard_byte)));
}

// Stock calls an element's own assignment, so the order of its bytes shows who moved it.
struct counts_assignments {
  byte value = 0;
  byte assignments = 0;

  counts_assignments() = default;
  counts_assignments(const counts_assignments&) = default;
  HOST_DEVICE counts_assignments& operator=(const counts_assignments& other) {  // NOLINT(cert-oop54-cpp)
    value = other.value;
    ++assignments;
    return *this;
  }
};

TEST_F(MapAlgorithms, ElementsKeepTheirOwnAssignment) {
  EXPECT_FALSE(expect_same_effect<counts_assignments>(
      [](auto policy, auto s) { return thrust::copy(policy, s.a, s.a + s.count, s.other_out) - s.out; }));
}

}  // namespace
