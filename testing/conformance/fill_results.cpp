// A fill writes the bytes that stock writes, and no others.
#include <testing/support/device.h>
#include <thrust/complex.h>
#include <thrust_ext/batch.h>
#include <thrust_ext/mdspan.h>

#include <cfenv>
#include <limits>
#include <random>

#if THRUST_EXT_HAS_CUDA
#include <cuda_fp16.h>
#endif

namespace {

using FillResults = OnDevice;

template <class T, class Value>
void expect_fill_like_stock(size_t offset_bytes, size_t count, const Value& value) {
  const device_buffer ours(offset_bytes + count * sizeof(T) + 256);
  const device_buffer stock(ours.size());
  T* const first = ours.at<T>(offset_bytes);
  EXPECT_EQ(thrust::fill_n(thrust::device, first, count, value), first + count);
  thrust::fill_n(stock_device(), stock.at<T>(offset_bytes), count, value);
  EXPECT_TRUE(same_bytes(ours.read(), stock.read()))
      << count << " elements of " << sizeof(T) << " bytes at +" << offset_bytes;
}

template <class T>
void expect_exact_fill(size_t offset_bytes, size_t count, const T& value) {
  const device_buffer buffer(offset_bytes + count * sizeof(T) + 256);
  T* const first = buffer.at<T>(offset_bytes);
  EXPECT_TRUE(mentions(trace_of([&] { thrust::fill(thrust_ext::device, first, first + count, value); }),
                       device_system));
  byte_vector model(buffer.size(), guard_byte);
  model_fill(model, offset_bytes, count, value);
  EXPECT_TRUE(same_bytes(buffer.read(), model)) << count << " elements of " << sizeof(T) << " bytes";
}

TEST_F(FillResults, RandomRangesMatchStock) {
  std::mt19937 random(2);
  on_every_path([&] {
    for_each_type<byte, float, blob<3>, blob<12, 4>, blob<16>, blob<24, 8>, blob<64, 16>, blob<100, 4>>(
        [&](auto type) {
          using T = decltype(type);
          for (size_t limit_bytes = 100; limit_bytes < 3'000'000; limit_bytes *= 3) {
            const size_t offset_bytes = random() % 200 * alignof(T);
            const size_t count = random() % limit_bytes / sizeof(T);
            expect_fill_like_stock<T>(offset_bytes, count, distinct_bytes<T>(random()));
          }
        });
  });
}

TEST_F(FillResults, NegativeZeroKeepsItsSign) {
  for (const size_t count : {size_t{device_is_sequential ? 20'000 : 37}, size_t{37'000}}) {
    expect_exact_fill(64, count, -0.0F);
    expect_exact_fill(64, count, -0.0);
    expect_exact_fill(64, count, thrust::complex<float>(-0.0F, -0.0F));
#if THRUST_EXT_HAS_CUDA
    expect_exact_fill(64, count, __half(-0.0F));
#endif
  }
}

TEST_F(FillResults, OddPatternsAreExact) {
  on_every_path([] {
    for_each_type<blob<3>, blob<6>, blob<7>, blob<12>, blob<33>>(
        [](auto type) { expect_exact_fill(5, 1001, distinct_bytes<decltype(type)>()); });
  });
}

TEST_F(FillResults, LargeElementsAreExact) {
  on_every_path([] {
    expect_exact_fill(1, 9001, distinct_bytes<blob<511>>());
    expect_exact_fill(8, 1001,
                      distinct_bytes<blob<thrust_ext::detail::has_large_parameters ? 5000 : 2000, 8>>());
  });
}

TEST_F(FillResults, SizeIsNotTakenForAlignment) {
  on_every_path([] { expect_exact_fill(3, 1001, distinct_bytes<blob<16>>()); });
}

TEST_F(FillResults, OneRepeatedByteIsExact) {
  on_every_path([] {
    expect_exact_fill(4, 1001, 0.0F);
    expect_exact_fill(1, 1001, blob<3>{{9, 9, 9}});
    expect_exact_fill(1, 1001, blob<3>{{9, 9, 8}});
  });
}

// Every offset gets a slot of its own in one buffer, so one copy checks them all.
template <class T>
void sweep_offsets_and_lengths(size_t extra_length) {
  const size_t slot_bytes = (130 + 300 + extra_length) * sizeof(T) / 256 * 256 + 512;
  device_buffer buffer(131 * slot_bytes);
  const T value = distinct_bytes<T>();
  for (size_t length = extra_length; length <= extra_length + 300; ++length) {
    byte_vector model(buffer.size(), guard_byte);
    for (size_t offset = 0; offset <= 130; ++offset) {
      const size_t offset_bytes = offset * slot_bytes + offset * sizeof(T);
      thrust::fill_n(thrust_ext::device, buffer.at<T>(offset_bytes), length, value);
      model_fill(model, offset_bytes, length, value);
    }
    ASSERT_TRUE(same_bytes(buffer.read(), model)) << "length " << length;
    buffer.reset();
  }
}

TEST_F(FillResults, NeighboursSurviveEveryOffsetAndLength) {
  sweep_offsets_and_lengths<std::uint8_t>(0);
  sweep_offsets_and_lengths<std::uint16_t>(0);
  if (!THRUST_EXT_HAS_CUDA) {
    sweep_offsets_and_lengths<std::uint16_t>(400);  // Across the end of the host's short path.
  }
}

TEST_F(FillResults, CountsPast32Bits) {
  constexpr size_t count = (size_t{1} << 32) + 19;
  const device_buffer buffer(count + 2);
  EXPECT_EQ(thrust::fill_n(thrust::device, buffer.at(1), count, byte{7}), buffer.at(count + 1));
  EXPECT_EQ(buffer.read(0, 1)[0], guard_byte);
  EXPECT_EQ(buffer.read(count + 1)[0], guard_byte);
  const byte_vector sevens(size_t{1} << 22, 7);
  byte_vector piece = sevens;
  for (size_t done = 0; done < count; done += piece.size()) {
    copy_bytes(piece.data(), buffer.at(1 + std::min(done, count - piece.size())), piece.size());
    ASSERT_TRUE(same_bytes(piece, sevens)) << "after byte " << done;
  }
}

TEST_F(FillResults, NarrowCountTypes) {
  const device_buffer buffer(1024);
  EXPECT_EQ(thrust::fill_n(thrust::device, buffer.at<int>(0), std::uint8_t{200}, 5), buffer.at<int>(800));
  byte_vector model(buffer.size(), guard_byte);
  model_fill(model, 0, 200, 5);
  EXPECT_TRUE(same_bytes(buffer.read(), model));
}

TEST_F(FillResults, EmptyRangesWriteNothing) {
  int* const null = nullptr;
  EXPECT_EQ(thrust::fill_n(thrust::device, null, 0, 1), null);
  if (!THRUST_EXT_HAS_CUDA) {
    const device_buffer buffer(64);
    EXPECT_EQ(thrust::fill_n(thrust::device, buffer.at<int>(32), -3, 1), buffer.at<int>(32));
    EXPECT_TRUE(same_bytes(buffer.read(), byte_vector(64, guard_byte)));
  }
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"  // The conversions are the point.
TEST_F(FillResults, ValuesConvertAsOnStock) {
  expect_fill_like_stock<byte>(1, 2000, 0x1234);
  expect_fill_like_stock<bool>(1, 2000, 256);
  expect_fill_like_stock<float>(4, 2000, 16'777'217);
  using limits = std::numeric_limits<double>;
  for (const double value : {0.1, -0.0, 1e-42, limits::infinity(), -limits::quiet_NaN()}) {
    expect_fill_like_stock<float>(4, 2000, value);
  }
  expect_fill_like_stock<unsigned>(4, 2000, 2.75);
  if (THRUST_EXT_HAS_CUDA) {  // Undefined on the host; the GPU saturates.
    expect_fill_like_stock<unsigned>(4, 2000, -1.5);
    expect_fill_like_stock<unsigned>(4, 2000, 4294967296.0);
  }
}

TEST_F(FillResults, ValuesConvertAsOnStockInEveryRoundingMode) {
  const volatile double fraction = 0.1;
  const volatile int odd = 16'777'219;
  for (const int mode : {FE_DOWNWARD, FE_UPWARD, FE_TONEAREST}) {
#if THRUST_EXT_HAS_OMP
#pragma omp parallel  // Each thread of a team keeps a mode of its own.
#endif
    EXPECT_EQ(std::fesetround(mode), 0);
    const auto compare = [&] {
      expect_fill_like_stock<float>(4, 2000, double{fraction});
      expect_fill_like_stock<float>(4, 2000, int{odd});
    };
#if THRUST_EXT_HAS_TBB
    tbb::task_arena().execute(compare);  // An arena keeps the mode in which it was made.
#else
    compare();
#endif
  }
}
#pragma GCC diagnostic pop

// Its constructor lets a derived class use the padding at its end.
struct padded_base {
  HOST_DEVICE explicit padded_base(char letter) : tag(letter) {}
  std::int64_t number = 7;
  char tag;
};

struct padding_user : padded_base {
  int own;
};
static_assert(sizeof(padding_user) == sizeof(padded_base));

TEST_F(FillResults, ALoneBaseKeepsTheMembersInItsPadding) {
  device_buffer buffer(2 * sizeof(padding_user));
  auto* const base = buffer.at<padded_base>(0);
  const auto expect_members_kept = [&](auto fill) {
    buffer.reset();
    fill();
    const byte_vector bytes = buffer.read();
    EXPECT_EQ(bytes[8], 'x');
    EXPECT_TRUE(same_bytes(byte_vector(&bytes[12], &bytes[16]), byte_vector(4, guard_byte)));
  };
  const padded_base value('x');
  expect_members_kept([&] { thrust::fill_n(thrust_ext::device, base, 1, value); });
  expect_members_kept([&] { thrust_ext::fill(thrust::device, thrust_ext::pitched(base, {2}, {16}), value); });
  expect_members_kept([&] {
    thrust_ext::fill_batch(thrust::device, std::vector{::cuda::std::span<padded_base>(base, 1)}, value);
  });
}

}  // namespace
