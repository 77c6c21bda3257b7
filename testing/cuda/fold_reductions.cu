// Reductions give stock's bits, on the policy's stream, and from kernels too.
#include <testing/support/ranges.h>
#include <testing/support/streams.h>
#include <thrust/count.h>
#include <thrust/device_ptr.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/reduce.h>
#include <thrust/transform_reduce.h>

#include <numeric>

namespace {

using Reductions = OnDevice;

template <class Call>
void expect_stocks_bits(Call call, const char* path = "path=cub") {
  const auto bytes_of = [](const auto& value) {
    return byte_vector(reinterpret_cast<const byte*>(&value), reinterpret_cast<const byte*>(&value + 1));
  };
  const byte_vector expected = bytes_of(call(stock_device()));
  EXPECT_TRUE(
      mentions(trace_of([&] { EXPECT_TRUE(same_bytes(bytes_of(call(thrust::device)), expected)); }), path));
}

struct cubed {
  __device__ float operator()(float x) const { return x * x * x; }
};

TEST_F(Reductions, FloatsKeepEveryBit) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0, 1000);
  for (const size_t count : {size_t{1}, size_t{1000}, size_t{70'001}, size_t{3'000'000}}) {
    std::vector<float> values(count);
    std::generate(values.begin(), values.end(), [&] { return normal(random); });
    for (const size_t offset : {size_t{0}, size_t{1}}) {
      SCOPED_TRACE(testing::Message() << count << " at +" << offset);
      const device_range<float> range(values, offset);
      const float* const first = range.first;
      const float* const last = range.last;
      const auto tagged = thrust::device_pointer_cast(first);
      expect_stocks_bits([&](const auto& on) { return thrust::reduce(on, first, last); });
      expect_stocks_bits(
          [&](const auto& on) { return thrust::reduce(on, tagged, tagged + (last - first), 0.5); });
      expect_stocks_bits([&](const auto& on) { return thrust::inner_product(on, first, last, first, 1.0F); });
      expect_stocks_bits([&](const auto& on) {
        return thrust::transform_reduce(on, first, last, cubed{}, 0.0F, ::cuda::std::plus<>{});
      });
    }
  }
}

TEST_F(Reductions, IntegersWrapAndConvertAsOnStock) {
  std::mt19937 random(2);
  for (const size_t count : {size_t{1}, size_t{1000}, size_t{500'003}}) {
    std::vector<std::int8_t> values(count);
    std::generate(values.begin(), values.end(), [&] { return static_cast<std::int8_t>(random() | 1U); });
    const device_range<std::int8_t> range(values, 3, 1);
    const std::int8_t* const first = range.first;
    const std::int8_t* const last = range.last;
    const auto expect_reduce = [&](auto... arguments) {
      expect_stocks_bits([&](const auto& on) { return thrust::reduce(on, first, last, arguments...); });
    };
    expect_reduce();
    expect_stocks_bits([&](const auto& on) { return thrust::reduce(on, first, last, -5LL); }, "path=fold");
    expect_reduce(300, ::cuda::std::plus<std::uint8_t>{});
    expect_reduce(3U, ::cuda::std::multiplies<unsigned>{});
    expect_reduce(0U, ::cuda::maximum<>{});
    expect_reduce(1000, ::cuda::minimum<int>{});
    expect_reduce(-1, ::cuda::std::bit_and<int>{});
    expect_stocks_bits(
        [&](const auto& on) { return thrust::inner_product(on, first, last, first - 1, 0LL); });
    expect_stocks_bits([&](const auto& on) {
      return thrust::transform_reduce(on, first, last, ::cuda::std::negate<int>{}, 0,
                                      ::cuda::std::bit_xor<int>{});
    });
  }
}

TEST_F(Reductions, AnEmptyRangeGivesTheInitialValue) {
  const device_range<int> ones(std::vector<int>(10, 1));
  EXPECT_EQ(thrust::reduce(thrust::device, ones.first, ones.first, 300, ::cuda::std::plus<std::uint8_t>{}),
            300);
}

// Its own way to wait does not wait.
struct impatient : thrust::cuda_cub::execute_on_stream_base<impatient> {
  int* waits = nullptr;
  friend cudaError_t synchronize_stream(impatient& policy) { return ++*policy.waits, cudaSuccess; }
};

TEST_F(Reductions, WaitsForEarlierWorkOnTheStream) {
  constexpr std::ptrdiff_t count = 100'000;
  const test_stream stream;
  const device_range<int> range(std::vector<int>(count, 0));
  const auto nosync = thrust::cuda::par_nosync.on(stream);
  start_slow_kernel(stream, range.first, count, 1);
  EXPECT_EQ(thrust::count(nosync, range.first, range.last, 1), count);
  start_slow_kernel(stream, range.first, count, 2);
  EXPECT_EQ(thrust::reduce(nosync, range.first, range.last, 0.0), 2.0 * count);
  int waits = 0;
  impatient own = impatient{}.on(stream);
  own.waits = &waits;
  start_slow_kernel(stream, range.first, count, 4);
  EXPECT_EQ(thrust::reduce(own, range.first, range.last), 4 * count);
  EXPECT_EQ(waits, 1);
}

struct is_full {
  __device__ bool operator()(byte x) const { return x == 255; }
};

// Every block takes several turns here, and matches lie in later ones too.
TEST_F(Reductions, TheFirstMatchWinsWhicheverBlockEndsFirst) {
  constexpr size_t count = size_t{1} << 26U;
  const device_buffer buffer(count);
  const byte* const first = buffer.at(0);
  std::mt19937 random(3);
  for (size_t match = count - 1; match != 0; match = match / 2 + random() % (match - match / 2)) {
    set_bytes(buffer.at(match), 255, count - match);
    ASSERT_EQ(thrust::find(thrust::device, first, first + count, 255), first + match);
    ASSERT_EQ(thrust::find_if(thrust::device, first, first + count, is_full{}), first + match);
    ASSERT_EQ(thrust::max_element(thrust::device, first, first + count), first + match);
  }
}

struct is_full_at_length {
  unsigned* calls;
  __device__ bool operator()(const byte& x) const {
    unsigned state = x;
    for (unsigned round = 0; round < 500; ++round) {
      state = (state ^ (state >> 15U)) * 0x2C1B3C6DU + round;
    }
    if (reinterpret_cast<std::uintptr_t>(&x) % 1024 == 0) {
      atomicAdd(calls, 1024);
    }
    return x == 255 && state != 0;
  }
};

TEST_F(Reductions, AHeavySearchStopsSoonWhicheverBlockHasTheMatch) {
  constexpr size_t count = size_t{1} << 26U;
  const device_buffer buffer(count);
  const byte* const first = buffer.at(0);
  for (size_t match = 3'000'000; match > 270'000; match -= 270'000) {
    set_bytes(buffer.at(match), 255, 1);
    const device_range<unsigned> calls(std::vector<unsigned>{0});
    ASSERT_EQ(thrust::find_if(thrust::device, first, first + count, is_full_at_length{calls.first}),
              first + match);
    EXPECT_LT(read_elements(calls.first, 1)[0], count / 4) << match;
  }
}

__global__ void fold_in_kernel(const int* first, const int* last, std::ptrdiff_t* out) {
  out[0] = thrust::find(thrust::device, first, last, 700) - first;
  out[1] = thrust::count_if(thrust::device, first, last, thrust::placeholders::_1 < 10);
  out[2] = thrust::max_element(thrust::device, first, last) - first;
  out[3] = thrust::reduce(thrust::device, first, last);
  out[4] = static_cast<std::ptrdiff_t>(thrust::inner_product(thrust::device, first, first + 4, first, 0.0));
  out[5] = thrust::find(thrust::seq, first, last, 800) - first;
  out[6] = thrust::count(thrust::seq, first, last, 5);
  out[7] = thrust::min_element(thrust::seq, first, last) - first;
}

TEST_F(Reductions, RunInTheCallingThreadOfAKernel) {
  std::vector<int> values(1000);
  std::iota(values.begin(), values.end(), 0);
  const device_range<int> range(values);
  const device_range<std::ptrdiff_t> out(std::vector<std::ptrdiff_t>(8, -1));
  fold_in_kernel<<<1, 1>>>(range.first, range.last, out.first);
  EXPECT_EQ(read_elements(out.first, 8), (std::vector<std::ptrdiff_t>{700, 10, 999, 499'500, 14, 800, 1, 0}));
}

std::vector<std::ptrdiff_t> fold_with_device_lambdas(const byte* first, const byte* last) {
  return {thrust::find_if(thrust::device, first, last, [] __device__(byte x) { return x == 9; }) - first,
          thrust::count_if(thrust::device, first, last, [] __device__(const auto& x) { return x == 1; }),
          thrust::transform_reduce(
              thrust::device, first, last, [] __device__(byte x) -> int { return 2 * x; }, 0,
              ::cuda::std::plus<int>{})};
}

TEST_F(Reductions, TakeDeviceLambdas) {
  byte_vector values(50'000, 1);
  values[30'000] = 9;
  const device_range<byte> range(values);
  on_every_path([&] {
    EXPECT_EQ(fold_with_device_lambdas(range.first, range.last),
              (std::vector<std::ptrdiff_t>{30'000, 49'999, 100'016}));
  });
}

}  // namespace
