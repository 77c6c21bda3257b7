// Fills of many spans.
#include <testing/support/device.h>
#include <thrust_ext/batch.h>

#include <list>

namespace {

using Batches = OnDevice;

template <class T, class Policy = decltype(thrust::device)>
void expect_random_batch_exact(size_t span_count, bool one_value_each, std::mt19937& random,
                               Policy policy = {}) {
  std::vector<std::pair<size_t, size_t>> places;
  size_t end_bytes = 0;
  for (size_t i = 0; i < span_count; ++i) {
    const size_t count = random() % (i % 97 == 3 ? 300'000 / sizeof(T) : i % 2 == 0 ? 5 : 200);
    places.emplace_back(end_bytes + random() % 20 * alignof(T), count);
    end_bytes = places.back().first + count * sizeof(T);
  }
  std::shuffle(places.begin(), places.end(), random);

  const device_buffer buffer(end_bytes + 64);
  byte_vector model(buffer.size(), guard_byte);
  {
    std::vector<::cuda::std::span<T>> spans;
    std::list<T> values;
    for (const auto& [offset_bytes, count] : places) {
      spans.emplace_back(buffer.at<T>(offset_bytes), count);
      values.push_back(distinct_bytes<T>(one_value_each ? random() : 0));
      model_fill(model, offset_bytes, count, values.back());
    }
    one_value_each ? thrust_ext::fill_batch_each(policy, spans, values)
                   : thrust_ext::fill_batch(policy, spans, distinct_bytes<T>());
  }
  EXPECT_TRUE(same_bytes(buffer.read(), model))
      << span_count << " spans of " << sizeof(T) << "-byte elements";
}

TEST_F(Batches, RandomSizesAndAlignments) {
  std::mt19937 random(8);
  on_every_path([&] {
    for (const size_t span_count : {0U, 1U, 64U, 65U, 2500U}) {
      for (const bool one_value_each : {false, true}) {
        expect_random_batch_exact<byte>(span_count, one_value_each, random);
        expect_random_batch_exact<blob<12, 4>>(span_count, one_value_each, random);
      }
    }
  });
}

TEST_F(Batches, TheLaterOfOverlappingSpansWins) {
  const device_buffer buffer(400'000);
  const std::vector<::cuda::std::span<byte>> spans{
      {buffer.at(100'000), 300'000}, {buffer.at(0), 200'000}, {buffer.at(399'999), 1}};
  thrust_ext::fill_batch_each(thrust::device, spans, {1, 2, 3});
  byte_vector expected(200'000, 2);
  expected.resize(399'999, 1);
  expected.push_back(3);
  EXPECT_TRUE(same_bytes(buffer.read(), expected));
}

TEST_F(Batches, AUsersOwnPolicyRunsOnStock) {
  std::mt19937 random(9);
  EXPECT_EQ(trace_of([&] { expect_random_batch_exact<byte>(10, true, random, stock_device()); }), "");
}

TEST(BatchErrors, AreRefusedBeforeAnythingIsWritten) {
  int values[4] = {};
  using span = ::cuda::std::span<int>;
  const auto refusal = [&](span second, std::vector<int> each) {
    return refusal_of(
        [&] { thrust_ext::fill_batch_each(thrust::host, std::vector<span>{{values, 2}, second}, each); });
  };
  EXPECT_TRUE(mentions(refusal({values + 2, 2}, {1, 2, 3}), "3 values for 2 spans"));
  EXPECT_TRUE(mentions(refusal({static_cast<int*>(nullptr), 2}, {1, 2}),
                       "span at index 1 has a null pointer but 2 elements"));
  EXPECT_TRUE(mentions(refusal({reinterpret_cast<int*>(reinterpret_cast<byte*>(values) + 2), 1}, {1, 2}),
                       "misaligned by 2"));
  EXPECT_TRUE(mentions(refusal({values, size_t{1} << 61}, {1, 2}), "overflows at span 1"));
  EXPECT_EQ(std::vector<int>(values, values + 4), std::vector<int>(4, 0));
}

}  // namespace
