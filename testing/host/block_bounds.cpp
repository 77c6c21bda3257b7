// Binary searches for many values, against the standard library.
#include <testing/support/threads.h>
#include <thrust/binary_search.h>
#include <thrust/iterator/counting_iterator.h>

namespace {

TEST(Bounds, OfScatteredAndOfRisingValues) {
  std::mt19937 random(1);
  const size_t n = 5000;
  for (const size_t length : {1U, 2U, 3U, 7U, 8U, 1023U, 1024U, 50'000U}) {
    const std::vector<int> sorted = grouped_keys(length, random, 500);
    const int* const first = sorted.data();
    const int* const last = first + length;
    std::vector<int> values(n);
    std::generate(values.begin(), values.end(),
                  [&] { return static_cast<int>(random() % static_cast<unsigned>(sorted.back() + 5)) - 2; });
    std::vector<int> lower(n + 1, -1);
    std::vector<int> upper = values;
    std::vector<char> found(n);
    std::vector<long> starts(n);
    with_threads(3, [&] {
      EXPECT_EQ(TAKEN(shared_size, thrust::lower_bound(thrust::device, first, last, values.data(),
                                                       values.data() + n, lower.data())),
                &lower[n]);
      TAKEN(shared_size, thrust::upper_bound(thrust::device, first, last, upper.data(), upper.data() + n,
                                             upper.data(), [](int a, int b) { return a < b; }));
      TAKEN(shared_size, thrust::binary_search(thrust::device, first, last, values.data(), values.data() + n,
                                               found.data()));
      const thrust::counting_iterator<int> zero(0);
      TAKEN(shared_size, thrust::lower_bound(thrust::device, first, last, zero, zero + n, starts.data()));
    });
    EXPECT_EQ(lower[n], -1);
    for (size_t i = 0; i < n; ++i) {
      ASSERT_EQ(lower[i], std::lower_bound(first, last, values[i]) - first);
      ASSERT_EQ(upper[i], std::upper_bound(first, last, values[i]) - first);
      ASSERT_EQ(found[i], std::binary_search(first, last, values[i]));
      ASSERT_EQ(starts[i], std::lower_bound(first, last, static_cast<int>(i)) - first);
    }
  }
}

TEST(Bounds, AreStocksEvenInARangeThatIsNotSorted) {
  std::mt19937 random(2);
  const size_t n = 5000;
  const std::vector<int> in = random_numbers<int>(2 * n, random);
  const int* const first = in.data();
  std::vector<int> ours(n);
  std::vector<int> stock(n);
  TAKEN(shared_size,
        thrust::lower_bound(thrust::device, first, first + n, first + n, first + 2 * n, ours.data()));
  thrust::lower_bound(stock_device(), first, first + n, first + n, first + 2 * n, stock.data());
  EXPECT_TRUE(ours == stock);
}

}  // namespace
