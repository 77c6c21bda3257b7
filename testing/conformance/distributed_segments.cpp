// Ranges spread over places: on the host everywhere, and mixed with GPUs where there are any.
#include <testing/support/device.h>
#include <thrust_ext/distributed.h>

#include <list>
#include <numeric>

namespace {

using thrust_ext::distributed_vector;
using thrust_ext::place;

struct widen {
  HOST_DEVICE long operator()(int value) const { return 3L * value; }
};

template <class T>
std::vector<T> contents_of(const distributed_vector<T>& vector) {
  std::vector<T> contents(vector.size());
  EXPECT_EQ(thrust_ext::copy(vector.begin(), vector.end(), contents.begin()), contents.end());
  return contents;
}

void expect_random_calls_exact(const std::vector<place>& choices) {
  std::mt19937 random(14);
  const auto random_places = [&] {
    std::vector<place> places;
    for (size_t count = 1 + random() % 5; count > 0; --count) {
      places.push_back(choices[random() % choices.size()]);
    }
    return places;
  };
  const auto up_to = [&](std::ptrdiff_t limit) {
    return std::uniform_int_distribution<std::ptrdiff_t>(0, limit)(random);
  };
  for (int round = 0; round < 40; ++round) {
    const std::ptrdiff_t size = up_to(round % 2 == 0 ? 4 : 3000);  // Small sizes leave segments empty.
    std::vector<int> in_model(static_cast<size_t>(size));
    std::iota(in_model.begin(), in_model.end(), 1);
    std::vector<long> out_model(static_cast<size_t>(size + up_to(9)), 0);
    distributed_vector<int> in(in_model.size(), random_places());
    distributed_vector<long> out(out_model.size(), random_places());
    EXPECT_EQ(thrust_ext::copy(in_model.begin(), in_model.end(), in.begin()), in.end());

    const std::ptrdiff_t end = up_to(size);
    const std::ptrdiff_t begin = up_to(end);
    EXPECT_EQ(thrust_ext::fill(in.begin() + begin / 2, in.begin() + begin, -1), in.begin() + begin);
    std::fill(in_model.begin() + begin / 2, in_model.begin() + begin, -1);

    const std::ptrdiff_t target = up_to(static_cast<std::ptrdiff_t>(out.size()) - (end - begin));
    const auto ends =
        thrust_ext::transform(in.begin() + begin, in.begin() + end, out.begin() + target, widen{});
    std::transform(in_model.begin() + begin, in_model.begin() + end, out_model.begin() + target, widen{});
    EXPECT_EQ(ends.in, in.begin() + end);
    EXPECT_EQ(ends.out, out.begin() + target + (end - begin));
    ASSERT_EQ(contents_of(in), in_model);
    ASSERT_EQ(contents_of(out), out_model);
  }
}

void expect_solver_calls_exact(const std::vector<place>& choices) {
  using thrust::placeholders::_1;
  using thrust::placeholders::_2;
  std::mt19937 random(16);
  for (const size_t size : {0U, 1U, 3U, 255U, 3000U, 50'000U, 700'001U}) {
    std::vector<place> places;
    for (size_t count = 1 + random() % 5; count > 0; --count) {
      places.push_back(choices[random() % choices.size()]);
    }
    std::vector<int> a_model(size);
    std::vector<short> b_model(size);
    std::generate(a_model.begin(), a_model.end(), [&] { return 1 + static_cast<int>(random() % 1000); });
    std::generate(b_model.begin(), b_model.end(), [&] { return static_cast<short>(random() % 1000); });
    distributed_vector<int> a(size, places);
    distributed_vector<short> b(size, places);
    distributed_vector<long> out(size + 2, {choices.back(), choices.front()});
    thrust_ext::copy(a_model.begin(), a_model.end(), a.begin());
    thrust_ext::copy(b_model.begin(), b_model.end(), b.begin());

    std::vector<long> out_model(size + 2);
    std::transform(a_model.begin(), a_model.end(), b_model.begin(), out_model.begin() + 1, std::minus<>{});
    EXPECT_EQ(thrust_ext::transform(a, std::as_const(b), out.begin() + 1, _1 - _2), out.end() - 1);
    ASSERT_TRUE(contents_of(out) == out_model);

    const long sum = std::accumulate(a_model.begin(), a_model.end(), 0L);
    EXPECT_EQ(thrust_ext::reduce(a, 7L), 7 + sum);
    EXPECT_EQ(thrust_ext::reduce(thrust::device, a, 5000, ::cuda::minimum<>{}),
              size == 0 ? 5000 : *std::min_element(a_model.begin(), a_model.end()));
    EXPECT_EQ(thrust_ext::transform_reduce(a, 1L, ::cuda::std::plus<>{}, widen{}), 1 + 3 * sum);
    EXPECT_EQ(thrust_ext::transform_reduce(thrust::seq, a, true, ::cuda::std::logical_and<>{}, _1 > 0), true);
    EXPECT_EQ(thrust_ext::inner_product(a, b, 2L),
              std::inner_product(a_model.begin(), a_model.end(), b_model.begin(), 2L));
  }
}

TEST(Segments, RandomCallsOnTheHost) {
  expect_random_calls_exact({place::host()});
  expect_solver_calls_exact({place::host()});
}

void expect_repeatable_sums(const std::vector<place>& places) {
  std::mt19937 random(17);
  std::vector<float> model(1'000'003);
  std::generate(model.begin(), model.end(),
                [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  distributed_vector<float> values(model.size(), places);
  thrust_ext::copy(model.begin(), model.end(), values.begin());
  const float first = thrust_ext::reduce(thrust::seq, values, 0.0F);
  EXPECT_NEAR(first, std::accumulate(model.begin(), model.end(), 0.0), 0.01);
  for (int run = 0; run < 10; ++run) {
    EXPECT_EQ(thrust_ext::reduce(values, 0.0F), first);
  }
}

TEST(Segments, AFloatSumIsTheSameOnEveryRunAndPolicy) {
  expect_repeatable_sums({place::host(), place::host(), place::host()});
}

struct append_digit {
  HOST_DEVICE int operator()(int digits, int next) const { return 10 * digits + next; }
};

TEST(Segments, PartialResultsCombineInTheOrderOfTheSegments) {
  int digits[] = {1, 2, 3};
  const thrust_ext::segmented_span<int> all{
      {digits + 2, 1, place::host()}, {digits, 1, place::host()}, {digits + 1, 1, place::host()}};
  EXPECT_EQ(thrust_ext::reduce(all, 9, append_digit{}), 9312);
  EXPECT_EQ(thrust_ext::reduce(all.segments()[0], 1), 4);
}

TEST(Segments, AHundredThousandOfThem) {
  constexpr size_t count = 100'000;
  std::vector<int> values(count, 1);
  std::vector<thrust_ext::segment<int>> parts;
  parts.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    parts.emplace_back(&values[i * 7919 % count], 1, place::host());
  }
  const thrust_ext::segmented_span<int> all(parts);
  thrust_ext::transform(all, all, ::cuda::std::negate<>{});
  EXPECT_EQ(thrust_ext::reduce(all, 0), -100'000);
}

TEST(Segments, OutputsThatOverlapEachOtherAndUnlikeInputsAreRefused) {
  std::vector<int> values(6, 1);
  const thrust_ext::segmented_span<int> overlapping{{values.data() + 2, 3, place::host()},
                                                    {values.data(), 3, place::host()}};
  distributed_vector<int> halves(6, {place::host(), place::host()});
  const distributed_vector<int> whole(6, {place::host()});
  const distributed_vector<int> longer(7, {place::host(), place::host()});
  const std::vector<int> zeros(6);
  const ::cuda::std::plus<> plus;
  EXPECT_TRUE(
      mentions(refusal_of([&] { thrust_ext::transform(halves, overlapping, ::cuda::std::negate<>{}); }),
               "overlap each other"));
  EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::fill(overlapping, 0); }), "overlap each other"));
  EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::copy(zeros.begin(), zeros.end(), overlapping.begin()); }),
                       "overlap each other"));
  EXPECT_EQ(thrust_ext::reduce(overlapping, 0), 6);
  EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::transform(halves, longer, halves, plus); }),
                       "differ in length: 6 and 7"));
  EXPECT_TRUE(mentions(refusal_of([&] { return thrust_ext::inner_product(halves, whole, 0); }),
                       "not distributed alike"));
  const thrust_ext::segment<int> low(values.data(), 3, place::host());
  const thrust_ext::segment<int> shifted(values.data() + 1, 3, place::host());
  EXPECT_TRUE(
      mentions(refusal_of([&] { thrust_ext::transform(low, shifted, low, plus); }), "overlap without being"));
}

#if !THRUST_EXT_HAS_CUDA
TEST(Segments, AFunctorsExceptionReachesTheCaller) {
  distributed_vector<int> values(100, {place::host(), place::host()});
  const auto refuses = [](int /*value*/) -> int { throw std::range_error("refused"); };
  EXPECT_THROW(thrust_ext::transform(values, values, refuses), std::range_error);
  EXPECT_THROW(thrust_ext::transform_reduce(values, 0, std::plus<>{}, refuses), std::range_error);
}
#endif

TEST(Segments, WholeRangesSingleSegmentsAndPolicies) {
  distributed_vector<int> in(5, {place::host(), place::host()});
  distributed_vector<long> out(7, {place::host(), place::host(), place::host()});
  EXPECT_EQ(thrust_ext::fill(thrust::seq, in, 1), in.end());
  thrust_ext::fill_async(in.segments()[1], 2).wait();
  EXPECT_EQ(thrust_ext::transform(thrust::device, std::as_const(in), out.begin() + 1, widen{}).out,
            out.end() - 1);
  EXPECT_EQ(contents_of(out), (std::vector<long>{0, 3, 3, 3, 6, 6, 0}));
  thrust_ext::transform(in.segments()[1], out, widen{});
  thrust_ext::fill(out.segments()[2], 9);
  thrust_ext::transform(out, out, ::cuda::std::negate<>{});
  EXPECT_EQ(std::vector<long>(out.begin(), out.end()), (std::vector<long>{-6, -6, -3, -3, -6, -9, -9}));

  const distributed_vector<long> moved = std::move(out);
  EXPECT_EQ(moved.segments()[0].size(), 3U);
  EXPECT_EQ(*moved.segments()[2].begin(), -9);
}

TEST(Segments, AProgramsOwnBuffers) {
  int first[2] = {};
  int second[3] = {};
  const thrust_ext::segmented_span<int> all{
      {first, 2, place::host()}, {nullptr, 0, place::host()}, {second, 3, place::host()}};
  const std::list<int> values{1, 2, 3, 4};
  thrust_ext::copy(values.begin(), values.end(), all.begin() + 1);
  EXPECT_EQ(first[1], 1);
  EXPECT_EQ(second[2], 4);
}

TEST(Segments, BadCallsAreRefusedBeforeAnythingIsWritten) {
  distributed_vector<int> in(6, {place::host(), place::host()});
  distributed_vector<int> out(6, {place::host()});
  thrust_ext::fill(in, 1);
  const ::cuda::std::negate<> op;
  EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::transform(in, out.begin() + 1, op); }),
                       "output is too short: the call needs its elements [1, 7), and it has 6"));
  EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::fill(out.end(), out.begin(), 1); }), "not a range"));
  EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::fill(out.begin(), in.end(), 1); }), "not of one range"));
  EXPECT_TRUE(mentions(
      refusal_of([&] { thrust_ext::transform(in.begin(), in.end() - 1, in.begin() + 1, op); }), "overlap"));
  EXPECT_EQ(contents_of(in), std::vector<int>(6, 1));
  EXPECT_EQ(contents_of(out), std::vector<int>(6, 0));
  EXPECT_TRUE(mentions(refusal_of([] { distributed_vector<int>(4, {place::host(), place::cuda(99)}); }),
                       "no CUDA device 99"));
  EXPECT_TRUE(
      mentions(refusal_of([] { distributed_vector<int>(4, {place::cuda(-1)}); }), "no CUDA device -1"));
  EXPECT_TRUE(
      mentions(refusal_of([] { distributed_vector<int>(4, std::vector<place>{}); }), "at least one place"));
  EXPECT_THROW(distributed_vector<int>(SIZE_MAX / 2), std::bad_alloc);
}

TEST(Segments, TheDefaultIsEachGpuOrElseTheHost) {
  const distributed_vector<int> vector(10);
  const bool on_gpu = THRUST_EXT_HAS_CUDA && has_device();
  EXPECT_EQ(vector.segments()[0].place(), on_gpu ? place::cuda(0) : place::host());
  EXPECT_EQ(contents_of(vector), std::vector<int>(10, 0));
}

}  // namespace
