// Bad views are refused by name and number, before anything is written.
#include <testing/support/device.h>
#include <testing/support/shapes.h>
#include <thrust_ext/mdspan.h>

namespace {

// Nothing is launched, so host memory serves on any system.
class ViewErrors : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(values, std::vector<int>(64, 5)); }

  template <class View>
  static std::string fill_refusal(const View& view) {
    return refusal_of([&] { thrust_ext::fill(thrust::device, view, 1); });
  }

  std::vector<int> values = std::vector<int>(64, 5);
  int* const first = values.data();
};

using thrust_ext::pitched;

TEST_F(ViewErrors, OverlappingOutput) {
  EXPECT_TRUE(mentions(fill_refusal(pitched(first, {3, 4}, {12, 4})),
                       "dimension 0 has a pitch of 12 bytes, but what is inside it spans 16"));
  EXPECT_TRUE(mentions(fill_refusal(pitched(first, {3, 4}, {16, 0})), "dimension 1 has a pitch of 0 bytes"));
  EXPECT_TRUE(mentions(fill_refusal(pitched(first, {2, 2}, {8, 8})), "overlap"));
}

TEST_F(ViewErrors, MisalignedOrNull) {
  EXPECT_TRUE(mentions(fill_refusal(pitched(first, {3, 4}, {18, 4})),
                       "dimension 0 of the output has a pitch of 18 bytes, misaligned"));
  int* const odd = reinterpret_cast<int*>(reinterpret_cast<byte*>(first) + 1);
  EXPECT_TRUE(mentions(fill_refusal(pitched(odd, {3, 4}, {16, 4})),
                       "misaligned by 1 bytes for elements of alignment 4"));
  const auto null = pitched(static_cast<int*>(nullptr), {3, 4}, {16, 4});
  EXPECT_TRUE(mentions(fill_refusal(null), "null pointer but 12 elements"));
  EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::subview(null, {1, 1}, {1, 1}); }), "null pointer"));
}

TEST_F(ViewErrors, OverflowingOrNegativeSizes) {
  constexpr size_t huge = size_t{1} << 40;
  EXPECT_TRUE(mentions(fill_refusal(pitched(first, {huge, 4}, {huge, 4})),
                       "overflows at dimension 0, of extent 1099511627776"));
  using extents = ::cuda::std::dextents<size_t, 2>;
  EXPECT_TRUE(
      mentions(fill_refusal(::cuda::std::mdspan<int, extents>(first, 2, size_t{1} << 62)), "overflows"));
  EXPECT_TRUE(mentions(refusal_of([&] { pitched(first, {3, 4}, {-16, 4}); }),
                       "pitch of dimension 0 is negative or overflows (-16"));
}

TEST_F(ViewErrors, ExtentsThatDifferOrExceedTheParent) {
  const auto view = pitched(first, {4, 8}, {32, 4});
  const auto transform_from = [&](const auto& in) {
    return refusal_of([&] { thrust_ext::transform(thrust::device, in, view, ::cuda::std::negate<>{}); });
  };
  EXPECT_TRUE(mentions(transform_from(pitched(first + 32, {4, 7}, {32, 4})),
                       "dimension 1: an input has 7 and the output 8"));
  EXPECT_TRUE(mentions(transform_from(pitched(first + 32, {4, 8}, {34, 4})), "dimension 0 of the input"));
  EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::subview(view, {0, 5}, {4, 4}); }),
                       "dimension 1: offset 5 and extent 4, in a parent of extent 8"));
  EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::subview(view, {-1, 0}, {2, 4}); }),
                       "offset of dimension 0 is negative"));
}

TEST_F(ViewErrors, AnInputThatOverlapsTheOutput) {
  const auto shift_rows = [&] {
    thrust_ext::transform(thrust::device, pitched(first, {3, 8}, {32, 4}),
                          pitched(first + 8, {3, 8}, {32, 4}), ::cuda::std::negate<>{});
  };
  EXPECT_TRUE(mentions(refusal_of(shift_rows), "an input overlaps the output"));
}

TEST(HostViews, AreRefusedExactlyIfTheyShareSomeBytes) {
  std::mt19937 random(6);
  byte_vector memory(size_t{1} << 20U);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    const indices<2> extents{1 + random() % 4, 1 + random() % 6};
    const placed_shape<2> out(extents, short{}, random);
    placed_shape<2> in(extents, short{}, random);
    in.pitch_bytes = round % 2 == 0 ? out.pitch_bytes : in.pitch_bytes;
    bool shares = false;
    bool is_same = true;
    for (size_t i = 0; i < out.elements(); ++i) {
      is_same = is_same && in.offset_of(i) == out.offset_of(i);
      for (size_t j = 0; j < in.elements(); ++j) {
        shares = shares || in.offset_of(j) == out.offset_of(i);
      }
    }
    const auto view_of = [&](const placed_shape<2>& shape) {
      return pitched(reinterpret_cast<short*>(&memory[shape.offset_bytes]), {extents[0], extents[1]},
                     {shape.pitch_bytes[0], shape.pitch_bytes[1]});
    };
    const bool is_refused =
        mentions(refusal_of([&] {
                   thrust_ext::transform(thrust::host, view_of(in), view_of(out), ::cuda::std::negate<>{});
                 }),
                 "overlaps");
    ASSERT_EQ(is_refused, shares && !is_same) << round;
    refused += is_refused ? 1 : 0;
  }
  EXPECT_GT(refused, 100);
}

TEST_F(ViewErrors, EmptyViewsAreFineWhateverElseTheyHold) {
  thrust_ext::fill(thrust::device, pitched(static_cast<int*>(nullptr), {3, 0}, {1, 1}), 1);
  thrust_ext::fill(thrust::device, thrust_ext::subview(pitched(first, {4, 8}, {32, 4}), {4, 0}, {0, 8}), 1);
}

TEST(HostViews, InputsMayRepeatElementsAndUnusedPitchesAreFree) {
  const int row[] = {1, 2};
  int out[4] = {};
  thrust_ext::transform(thrust::host, pitched(row, {2, 1, 2}, {0, 3, 4}), pitched(out, {2, 1, 2}, {8, 1, 4}),
                        ::cuda::std::negate<>{});
  EXPECT_EQ(std::vector<int>(out, out + 4), (std::vector<int>{-1, -2, -1, -2}));
}

}  // namespace
