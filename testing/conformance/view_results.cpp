// Fills and transforms of views, against a naive index loop.
#include <testing/support/device.h>
#include <testing/support/functors.h>
#include <testing/support/shapes.h>
#include <thrust_ext/mdspan.h>

namespace {

using ViewResults = OnDevice;
using ::cuda::std::dextents;
using ::cuda::std::mdspan;

template <class T, size_t Rank>
auto view_in(const device_buffer& buffer, const placed_shape<Rank>& shape) {
  return thrust_ext::pitched(buffer.at<T>(shape.offset_bytes), shape.extents, shape.pitch_bytes);
}

template <class T, size_t Rank, class Policy = decltype(thrust::device)>
void expect_random_fills_exact(int rounds, Policy policy = {}) {
  std::mt19937 random(6 + Rank);
  on_every_path([&] {
    for (int round = 0; round < rounds; ++round) {
      const placed_shape<Rank> shape(random_extents<Rank>(random), T{}, random);
      const device_buffer buffer(shape.end_bytes + 64);
      const T value = distinct_bytes<T>(random());
      thrust_ext::fill(policy, view_in<T>(buffer, shape), value);
      ASSERT_TRUE(same_bytes(buffer.read(), shape.model(buffer.size(), [&](size_t) { return value; })))
          << testing::PrintToString(shape.extents) << testing::PrintToString(shape.pitch_bytes);
    }
  });
}

TEST_F(ViewResults, RandomFillsOfEachElement) {
  for_each_type<byte, blob<3>, blob<12, 4>, blob<33>>(
      [](auto type) { expect_random_fills_exact<decltype(type), 3>(20); });
}

template <size_t... Rank>
void expect_each_rank_exact(std::index_sequence<Rank...> /*ranks*/) {
  (expect_random_fills_exact<blob<3>, Rank>(8), ...);
}

TEST_F(ViewResults, RanksZeroToEight) {
  expect_each_rank_exact(std::make_index_sequence<9>{});
}

TEST_F(ViewResults, APolicyThatIsNotOursRunsOnStock) {
  EXPECT_EQ(trace_of([] { expect_random_fills_exact<blob<3>, 3>(3, stock_device()); }), "");
}

template <class Out, class In1, class In2, class Op>
void expect_random_transforms_exact(Op op) {
  std::mt19937 random(7);
  on_every_path([&] {
    for (int round = 0; round < 16; ++round) {
      const indices<3> extents = random_extents<3>(random);
      const placed_shape<3> out(extents, Out{}, random);
      const placed_shape<3> in1(extents, In1{}, random);
      const placed_shape<3> in2(extents, In2{}, random);
      const byte_vector bytes1 = random_bytes(in1.end_bytes, random);
      const byte_vector bytes2 = random_bytes(in2.end_bytes, random);
      const device_buffer output(out.end_bytes + 64);
      thrust_ext::transform(thrust::device, view_in<const In1>(device_buffer(bytes1), in1),
                            view_in<In2>(device_buffer(bytes2), in2), view_in<Out>(output, out), op);
      ASSERT_TRUE(same_bytes(output.read(), out.model(output.size(), [&](size_t i) {
        return op(in1.element_in<In1>(bytes1, i), in2.element_in<In2>(bytes2, i));
      }))) << testing::PrintToString(extents);
    }
  });
}

struct tint {
  HOST_DEVICE blob<3> operator()(blob<3> pixel, short amount) const {
    pixel.bytes[1] = static_cast<byte>(amount % 100);
    return pixel;
  }
};

struct add_by_reference {
  HOST_DEVICE byte operator()(const byte& a, const byte& b) const { return static_cast<byte>(a + b); }
};

TEST_F(ViewResults, RandomTransformsBetweenLayouts) {
  expect_random_transforms_exact<blob<3>, blob<3>, short>(tint{});
  expect_random_transforms_exact<byte, byte, byte>(add_by_reference{});
}

TEST_F(ViewResults, MdspansOfEachLayoutAndInPlace) {
  const device_buffer source(6 * 4);
  const device_buffer target(6 * 4);
  const mdspan<int, ::cuda::std::extents<int, 2, 3>> right(source.at<int>(0));
  const mdspan<int, dextents<size_t, 2>, ::cuda::std::layout_left> left(target.at<int>(0), 2, 3);
  EXPECT_FALSE(mentions(trace_of([&] { thrust_ext::fill(thrust::device, left, 9); }), "rows"));
  EXPECT_FALSE(mentions(trace_of([&] { thrust_ext::fill(thrust_ext::device, right, 1.5); }), "rows"));
  thrust_ext::fill(thrust::device, ::cuda::std::submdspan(right, ::cuda::std::full_extent, 1), 2);
  thrust_ext::fill(thrust::device, mdspan<int, ::cuda::std::extents<int>>(source.at<int>(20)), 3);
  EXPECT_EQ(read_elements(source.at<int>(0), 6), (std::vector<int>{1, 2, 1, 1, 2, 3}));

  thrust_ext::transform(thrust::device, right, left, ::cuda::std::negate<>{});
  const auto column = thrust_ext::subview(right, {0, 2}, {2, 1});
  thrust_ext::transform(thrust::device, column, column, ::cuda::std::negate<>{});
  EXPECT_EQ(read_elements(target.at<int>(0), 6), (std::vector<int>{-1, -1, -2, -2, -1, -3}));
  EXPECT_EQ(read_elements(source.at<int>(0), 6), (std::vector<int>{1, 2, -1, 1, 2, -3}));
}

TEST_F(ViewResults, TheWholeValueRepeatsInABox) {
  const device_buffer buffer(5 * 8 * 6 * 4);
  const mdspan<std::uint32_t, dextents<int, 3>> grid(buffer.at<std::uint32_t>(0), 5, 8, 6);
  thrust_ext::fill(thrust::device, thrust_ext::subview(grid, {1, 2, 3}, dextents<int, 3>(3, 5, 2)),
                   0xA1B2C3D4);
  byte_vector model(buffer.size(), guard_byte);
  for (size_t z = 1; z < 4; ++z) {
    for (size_t y = 2; y < 7; ++y) {
      model_fill(model, ((z * 8 + y) * 6 + 3) * 4, 2, 0xA1B2C3D4);
    }
  }
  EXPECT_TRUE(same_bytes(buffer.read(), model));
}

TEST_F(ViewResults, APitchNeedBeNoMultipleOfTheElement) {
  const device_buffer buffer(7 * 64);
  const int height = 7;
  thrust_ext::fill(thrust::device,
                   thrust_ext::pitched(buffer.at<blob<3>>(0), {height, 9U}, {64, sizeof(blob<3>)}),
                   {{1, 2, 3}});
  byte_vector model(buffer.size(), guard_byte);
  for (size_t row = 0; row < 7; ++row) {
    model_fill(model, row * 64, 9, blob<3>{{1, 2, 3}});
  }
  EXPECT_TRUE(same_bytes(buffer.read(), model));
}

TEST_F(ViewResults, PitchesPast32Bits) {
  constexpr size_t pitch_bytes = (size_t{1} << 31) + 64;
  const auto memory = allocate_on_device(2 * pitch_bytes + 4096);
  byte* const first = static_cast<byte*>(memory.get());
  // These cover the rows, and wherever an offset that wrapped at 32 bits would land.
  for (size_t row = 0; row < 3; ++row) {
    set_bytes(first + row * pitch_bytes, guard_byte, 4096);
  }
  thrust_ext::fill(thrust::device, thrust_ext::pitched(first + 100, {3, 8}, {pitch_bytes, 1}), 7);
  byte_vector model(4096, guard_byte);
  model_fill(model, 100, 8, byte{7});
  for (size_t row = 0; row < 3; ++row) {
    EXPECT_TRUE(same_bytes(read_elements(first + row * pitch_bytes, 4096), model));
  }
}

// Not trivially copyable, as __half2 and std::pair are not.
struct doubles_on_assignment {
  int value = 0;
  doubles_on_assignment() = default;
  doubles_on_assignment(const doubles_on_assignment&) = default;
  HOST_DEVICE explicit doubles_on_assignment(int number) : value(number) {}
  HOST_DEVICE doubles_on_assignment& operator=(
      const doubles_on_assignment& other) {  // NOLINT(*-self-assignment)
    value = 2 * other.value;
    return *this;
  }
};

TEST_F(ViewResults, OtherElementsAreAssignedOneByOne) {
  const device_buffer buffer(byte_vector(24, 0));
  thrust_ext::fill(thrust::device, thrust_ext::pitched(buffer.at<doubles_on_assignment>(0), {2, 2}, {12, 4}),
                   4);
  EXPECT_EQ(read_elements(buffer.at<int>(0), 6), (std::vector<int>{8, 8, 0, 8, 8, 0}));
}

}  // namespace
