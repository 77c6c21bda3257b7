// Transforms and generators write the bytes that stock writes, and no others.
#include <testing/support/device.h>
#include <testing/support/functors.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust_ext/generate.h>
#include <thrust_ext/transform.h>

#include <numeric>

#if THRUST_EXT_HAS_CUDA_ITERATORS
using ::cuda::constant_iterator;
#else
#include <thrust/iterator/constant_iterator.h>
using thrust::constant_iterator;
#endif

#if THRUST_EXT_HAS_CUDA
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace {

using TransformResults = OnDevice;

// Random elements that end exactly where their allocation does.
template <class T>
struct random_input {
  random_input(size_t count, std::mt19937& random)
      : offset_bytes(random() % 3 == 0 ? 0 : random() % 40 * alignof(T)),
        buffer(random_bytes(offset_bytes + count * sizeof(T), random)) {}
  const T* begin() const { return buffer.at<T>(offset_bytes); }

  size_t offset_bytes;
  device_buffer buffer;
};

// `write(policy, out, count, random)` runs on thrust_ext and on stock, with equal generators. Returns whether
// thrust_ext took any of the calls.
template <class T, class Write>
bool expect_like_stock(Write write) {
  std::mt19937 random(5);
  std::string trace;
  on_every_path([&] {
    for (size_t limit = 30; limit < 100'000; limit *= 3) {
      const size_t count = 1 + random() % limit;
      const size_t offset_bytes = random() % 140 * alignof(T);
      const device_buffer ours(random_bytes(offset_bytes + count * sizeof(T) + 256, random));
      const device_buffer stock(ours.read());
      std::mt19937 same_random = random;
      trace += trace_of([&] { write(thrust_ext::device, ours.at<T>(offset_bytes), count, random); });
      write(stock_device(), stock.at<T>(offset_bytes), count, same_random);
      ASSERT_TRUE(same_bytes(ours.read(), stock.read()))
          << count << " x " << sizeof(T) << " bytes at +" << offset_bytes;
    }
  });
  return mentions(trace, device_system);
}

template <class Out, class In, class Op = scramble<Out, In>>
bool expect_unary_like_stock(Op op = {}) {
  return expect_like_stock<Out>([&](const auto& policy, Out* out, size_t count, std::mt19937& random) {
    const random_input<In> in(count, random);
    EXPECT_EQ(thrust::transform(policy, in.begin(), in.begin() + count, out, op), out + count);
  });
}

template <class Out, class In1, class In2, class Op>
bool expect_binary_like_stock(Op op) {
  return expect_like_stock<Out>([&](const auto& policy, Out* out, size_t count, std::mt19937& random) {
    const random_input<In1> in1(count, random);
    const random_input<In2> in2(count, random);
    EXPECT_EQ(thrust::transform(policy, in1.begin(), in1.begin() + count, in2.begin(), out, op), out + count);
  });
}

constexpr bool takes_unknown = !device_is_sequential;

TEST_F(TransformResults, TypePairsMatchStock) {
  EXPECT_EQ((expect_unary_like_stock<byte, byte>()), takes_unknown);
  EXPECT_EQ((expect_unary_like_stock<std::uint32_t, byte>()), takes_unknown);
  EXPECT_EQ((expect_unary_like_stock<byte, blob<3>>()), takes_unknown);
  EXPECT_EQ((expect_unary_like_stock<blob<3>, blob<3>>()), takes_unknown);
  EXPECT_EQ((expect_unary_like_stock<blob<24, 4>, blob<12, 4>>()), takes_unknown);
  EXPECT_EQ((expect_unary_like_stock<blob<32, 16>, std::uint64_t>()), takes_unknown && !THRUST_EXT_HAS_CUDA);
}

TEST_F(TransformResults, FunctorsThatTakeReferencesMatchStock) {
  EXPECT_EQ((expect_unary_like_stock<byte, byte, scramble_by_reference<byte, byte>>()), takes_unknown);
}

// A fused multiply-add would round these differently.
TEST_F(TransformResults, PlaceholdersRoundAsOnStock) {
  using namespace thrust::placeholders;
  EXPECT_EQ((expect_binary_like_stock<float, float, float>(_1 * 1.2345678F + _2)), !THRUST_EXT_HAS_CUDA);
}

TEST_F(TransformResults, StandardOperatorsTakeMixedTypes) {
  EXPECT_TRUE((expect_binary_like_stock<int, byte, short>(::cuda::std::plus<>{})));
}

TEST_F(TransformResults, InPlaceOnEitherInputOrBoth) {
  EXPECT_TRUE(expect_like_stock<byte>([](const auto& policy, byte* out, size_t count, std::mt19937& random) {
    const random_input<byte> in(count, random);
    const byte* const same = out;
    for (const auto& [first, second] : {std::pair{same, in.begin()}, {in.begin(), same}, {same, same}}) {
      thrust::transform(policy, first, first + count, second, out,
                        thrust::placeholders::_1 * thrust::placeholders::_2 + thrust::placeholders::_1);
    }
  }));
}

struct add_without_const {
  HOST_DEVICE byte operator()(byte a, int b) {
    return static_cast<byte>(a + b);
  }  // NOLINT(*-const, *-static)
};

TEST_F(TransformResults, InPlaceWithAConstantInput) {
  expect_like_stock<byte>([](const auto& policy, byte* out, size_t count, std::mt19937& /*random*/) {
    thrust::transform(policy, out, out + count, constant_iterator<int>(3), out, add_without_const{});
  });
}

TEST_F(TransformResults, CountingInput) {
  expect_like_stock<short>([](const auto& policy, short* out, size_t count, std::mt19937& /*random*/) {
    const thrust::counting_iterator<int> first(-77);
    thrust::transform(policy, first, first + static_cast<int>(count), out, scramble<short, int>{});
  });
}

TEST_F(TransformResults, GeneratorsMatchStock) {
  const auto tabulate = [](const auto& policy, byte* out, size_t count, std::mt19937& /*random*/) {
    thrust::tabulate(policy, out, out + count, scramble<byte, std::ptrdiff_t>{});
  };
  EXPECT_EQ(expect_like_stock<byte>(tabulate), takes_unknown && device_is_sequential);
  expect_like_stock<short>([](const auto& policy, short* out, size_t count, std::mt19937& /*random*/) {
    thrust::sequence(policy, out, out + count, short{-5}, short{3});
  });
  expect_like_stock<float>([](const auto& policy, float* out, size_t count, std::mt19937& /*random*/) {
    thrust::sequence(policy, out, out + count, 0.1F, 1.2345678F);
  });
}

struct hash_200_rounds {
  HOST_DEVICE byte operator()(byte in) const {
    std::uint32_t state = in;
    for (std::uint32_t round = 0; round < 200; ++round) {
      state = (state ^ (state >> 15U)) * 0x2C1B3C6DU + round;
    }
    return static_cast<byte>(state);
  }
};

TEST_F(TransformResults, HeavyFunctor) {
  expect_unary_like_stock<byte, byte, hash_200_rounds>();
}

TEST_F(TransformResults, CountsPast32Bits) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "it takes minutes under AddressSanitizer";
#endif
  constexpr size_t count = (size_t{1} << 32) + 1077;
  const device_buffer buffer(count + 1);
  thrust::sequence(thrust::device, buffer.at(0), buffer.at(count));
  thrust::transform(thrust::device, buffer.at(0), buffer.at(count), buffer.at(0),
                    thrust::placeholders::_1 + 1);
  for (const size_t first : {size_t{0}, (size_t{1} << 31) - 1024, count - 2101}) {
    byte_vector expected(2101);
    std::iota(expected.begin(), expected.end(), byte{1});
    EXPECT_TRUE(same_bytes(buffer.read(first, 2101), expected)) << "from " << first;
  }
  EXPECT_EQ(buffer.read(count)[0], guard_byte);
}

TEST_F(TransformResults, EmptyRangesCallNothing) {
  byte* const null = nullptr;
  EXPECT_EQ(thrust::transform(thrust::device, null, null, null, scramble<byte, byte>{}), null);
}

#if THRUST_EXT_HAS_CUDA
// nvcc allows no extended lambda in a test's body, which is private.
void expect_lambdas_like_stock() {
  const float scale = 1.5F;
  EXPECT_TRUE((expect_unary_like_stock<__half, byte>([scale] __device__(byte x) { return x * scale; })));
  EXPECT_TRUE((expect_unary_like_stock<byte, __nv_bfloat16>(
      [scale] __host__ __device__(__nv_bfloat16 x) { return static_cast<byte>(float(x) * scale); })));
}

TEST_F(TransformResults, LambdasAndHalfPrecision) {
  expect_lambdas_like_stock();
}
#endif

}  // namespace
