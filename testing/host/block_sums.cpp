// Scans and reductions, against the standard library. Floating-point ones must keep stock's bits, or have one
// order.
#include <testing/support/threads.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform_reduce.h>
#include <thrust/transform_scan.h>

#include <cmath>
#include <numeric>

namespace {

using number = std::uint64_t;
using numbers = std::vector<number>;

struct tripled {
  number operator()(number x) const { return 3 * x; }
};

// The sum of each element's group up to it, with or without itself.
template <class T, class Op>
std::vector<T> scanned_by_key(const std::vector<int>& keys, const std::vector<T>& in, Op op,
                              std::optional<T> init = {}) {
  std::vector<T> out(in.size());
  for (size_t i = 0; i < in.size(); ++i) {
    const bool is_first = i == 0 || keys[i] != keys[i - 1];
    out[i] = is_first ? init.value_or(in[i]) : op(out[i - 1], in[init ? i - 1 : i]);
  }
  return out;
}

TEST(Scans, CombineInOrder) {
  for_each_edge([](size_t n, std::mt19937& random) {
    numbers in = random_numbers<number>(n, random);
    numbers expected(n + 1, 7);
    numbers out(n + 1, 7);
    std::inclusive_scan(in.begin(), in.end(), expected.begin(), compose{});
    EXPECT_EQ(
        TAKEN(n, thrust::inclusive_scan(on_device(in), after(on_device(in), n), on_device(out), compose{}))
            .get(),
        &out[n]);
    EXPECT_TRUE(out == expected);
    std::transform_inclusive_scan(in.begin(), in.end(), expected.begin(), compose{}, tripled{}, number{5});
    TAKEN(n, thrust::transform_inclusive_scan(thrust::device, in.data(), in.data() + n, out.data(), tripled{},
                                              number{5}, compose{}));
    EXPECT_TRUE(out == expected);
    std::transform_exclusive_scan(in.begin(), in.end(), expected.begin(), number{5}, compose{}, tripled{});
    TAKEN(n, thrust::transform_exclusive_scan(thrust::device, in.data(), in.data() + n, out.data(), tripled{},
                                              number{5}, compose{}));
    EXPECT_TRUE(out == expected);
    expected.resize(n);
    std::exclusive_scan(in.begin(), in.end(), expected.begin(), number{0});
    TAKEN(n, thrust::exclusive_scan(on_device(in), after(on_device(in), n), on_device(in)));
    EXPECT_TRUE(in == expected);
  });
}

TEST(Scans, TakeALongRangeInRoundsAndSumInTheInitialValuesType) {
  with_threads(3, [] {
    std::mt19937 random(1);
    const size_t n = 1'300'001;
    const std::vector<byte> in = random_numbers<byte>(n, random);
    numbers out(n);
    numbers expected(n);
    std::exclusive_scan(in.begin(), in.end(), expected.begin(), number{1} << 40U);
    TAKEN(n, thrust::exclusive_scan(thrust::device, in.data(), in.data() + n, out.data(), number{1} << 40U));
    EXPECT_TRUE(out == expected);
  });
}

// Thrust forbids the overlap, but stock's loop is in order and reads each element before it is written.
TEST(Scans, OfAPermutationOfTheirOutputKeepStocksOrder) {
  if (thrust_ext::detail::stock_scans_in_teams && THRUST_EXT_HAS_OMP) {
    GTEST_SKIP() << "this release's scan is parallel";
  }
  const size_t n = 4 * shared_size;
  const auto computed =
      thrust::make_transform_iterator(thrust::counting_iterator<int>(0), 2 * thrust::placeholders::_1);
  const std::vector<int> stored(computed, after(computed, n));
  const auto expect_in_order = [&](auto evens) {
    std::vector<unsigned> ones(2 * n, 1);
    const auto first = thrust::make_permutation_iterator(ones.data(), evens);
    with_threads(4, [&] {
      EXPECT_EQ(
          trace_of([&] { thrust::inclusive_scan(thrust::device, first, after(first, n), ones.data()); }), "");
    });
    EXPECT_EQ(ones[n - 1], n);
  };
  expect_in_order(computed);
  expect_in_order(stored.data());
}

// A sparse matrix in ELL format is read like this.
TEST(SumsByKey, ReadThroughComputedIndices) {
  constexpr size_t width = 5;
  const size_t n = shared_size * width;
  std::mt19937 random(35);
  const std::vector<unsigned> by_column = random_numbers<unsigned>(n, random);
  const thrust::counting_iterator<size_t> zero(0);
  const auto row_of = thrust::make_transform_iterator(zero, [](size_t i) { return i / width; });
  const auto places =
      thrust::make_transform_iterator(zero, [](size_t i) { return i % width * shared_size + i / width; });
  std::vector<unsigned> sums(shared_size);
  with_threads(4, [&] {
    TAKEN(n, thrust::reduce_by_key(thrust::device, row_of, after(row_of, n),
                                   thrust::make_permutation_iterator(by_column.data(), places),
                                   thrust::make_discard_iterator(), sums.data()));
  });
  for (size_t i = 0; i != n; ++i) {
    sums[i % shared_size] -= by_column[i];
  }
  EXPECT_TRUE(sums == std::vector<unsigned>(shared_size, 0));
}

TEST(SumsByKey, CrossBlocksAndRounds) {
  for_each_edge([](size_t n, std::mt19937& random) {
    std::vector<int> keys = grouped_keys(n, random);
    const numbers in = random_numbers<number>(n, random);
    const numbers sums = scanned_by_key(keys, in, compose{});
    const std::equal_to<> equal;
    numbers out = in;
    TAKEN(n, thrust::inclusive_scan_by_key(thrust::device, keys.data(), keys.data() + n, out.data(),
                                           out.data(), equal, compose{}));
    EXPECT_TRUE(out == sums);
    TAKEN(n, thrust::exclusive_scan_by_key(thrust::device, keys.data(), keys.data() + n, in.data(),
                                           out.data(), number{9}, equal, compose{}));
    EXPECT_TRUE(out == scanned_by_key<number>(keys, in, compose{}, 9));

    std::vector<int> expected_keys;
    numbers expected;
    for (size_t i = 0; i < n; ++i) {
      if (i + 1 == n || keys[i] != keys[i + 1]) {
        expected_keys.push_back(keys[i]);
        expected.push_back(sums[i]);
      }
    }
    const size_t groups = expected.size();
    std::vector<int> keys_out(groups);
    out.assign(groups, 0);
    const auto reduce = [&](int* to_keys, const number* from, number* to) {
      const auto ends = TAKEN(n, thrust::reduce_by_key(thrust::device, keys.data(), keys.data() + n, from,
                                                       to_keys, to, equal, compose{}));
      EXPECT_TRUE(std::equal(to_keys, ends.first, expected_keys.begin(), expected_keys.end()));
      EXPECT_TRUE(std::equal(to, ends.second, expected.begin(), expected.end()));
    };
    reduce(keys_out.data(), in.data(), out.data());
    if (n >= shared_size) {
      out = in;
      reduce(keys.data(), out.data(), out.data());
    }
  });
}

// Sums of integers have loops of their own.
TEST(SumsByKey, OfShortIntegersWrap) {
  for_each_edge([](size_t n, std::mt19937& random) {
    const std::vector<int> keys = grouped_keys(n, random);
    const std::vector<short> in = random_numbers<short>(n, random);
    const auto add = [](short a, short b) { return static_cast<short>(a + b); };
    const int* const first = keys.data();
    std::vector<short> out(n);
    TAKEN(n,
          thrust::exclusive_scan_by_key(thrust::device, first, first + n, in.data(), out.data(), short{-9}));
    EXPECT_TRUE(out == scanned_by_key<short>(keys, in, add, -9));
    const std::vector<short> sums = scanned_by_key(keys, in, add);
    TAKEN(n, thrust::reduce_by_key(thrust::device, first, first + n, in.data(),
                                   thrust::make_discard_iterator(), out.data()));
    for (size_t i = 0; i < n; ++i) {
      ASSERT_TRUE((i + 1 != n && keys[i] == keys[i + 1]) || out[static_cast<size_t>(keys[i])] == sums[i])
          << i;
    }
  });
}

TEST(SumsByKey, MayOverwriteTheirKeysAndTakeZips) {
  with_threads(4, [] {
    std::mt19937 random(2);
    const size_t n = 1'100'000;
    std::vector<int> keys = grouped_keys(n, random);
    const std::vector<int> ones(n, 1);
    const std::vector<int> expected = scanned_by_key(keys, ones, std::plus<>());
    std::vector<int> lengths(n);
    const auto both = zipped(keys.data(), ones.data());
    const auto ends = TAKEN(n, thrust::reduce_by_key(thrust::device, both, both + n, ones.data(),
                                                     thrust::make_discard_iterator(), lengths.data()));
    EXPECT_EQ(ends.second - lengths.data(), keys.back() + 1);
    EXPECT_EQ(ends.second[-1], expected.back());
    TAKEN(n, thrust::inclusive_scan_by_key(thrust::device, keys.data(), keys.data() + n, ones.data(),
                                           keys.data()));
    EXPECT_TRUE(keys == expected);
  });
}

TEST(Reductions, CombineInOrder) {
  for_each_edge([](size_t n, std::mt19937& random) {
    numbers in = random_numbers<number>(n, random);
    const number* const first = in.data();
    EXPECT_EQ(TAKEN(n, thrust::reduce(on_device(in), after(on_device(in), n))),
              std::accumulate(first, first + n, number{0}));
    EXPECT_EQ(
        TAKEN(n, thrust::transform_reduce(thrust::device, first, first + n, tripled{}, number{5}, compose{})),
        std::accumulate(first, first + n, number{5},
                        [](number sum, number x) { return compose{}(sum, 3 * x); }));
    EXPECT_EQ(TAKEN(n, thrust::inner_product(thrust::device, first, first + n, first, number{1})),
              std::inner_product(first, first + n, first, number{1}));
  });
}

TEST(Reductions, JoinStrings) {
  with_threads(5, [] {
    std::vector<std::string> words(3000);
    std::generate(words.begin(), words.end(), [next = 0]() mutable { return std::to_string(next++); });
    EXPECT_EQ(TAKEN(shared_size, thrust::reduce(thrust::device, words.data(), words.data() + words.size(),
                                                std::string(">"), std::plus<>())),
              std::accumulate(words.begin(), words.end(), std::string(">")));
  });
}

TEST(FloatSums, ByKeyKeepStocksBits) {
  with_threads(4, [] {
    std::mt19937 random(3);
    const size_t n = 700'000;
    const std::vector<float> in = random_numbers<float>(n, random);
    std::vector<float> ours(n);
    std::vector<float> stock(n);
    for (const size_t longest : {size_t{60'000}, 3 * n}) {
      const std::vector<int> keys = grouped_keys(n, random, longest);
      const int* const first = keys.data();
      stock = ours;
      const thrust::discard_iterator<> nowhere;
      TAKEN(THRUST_EXT_HAS_OMP && longest < n ? n : 0,
            thrust::reduce_by_key(thrust::device, first, first + n, in.data(), nowhere, ours.data()));
      thrust::reduce_by_key(stock_device(), first, first + n, in.data(), nowhere, stock.data());
      EXPECT_TRUE(ours == stock);
    }
  });
}

TEST(FloatSums, KeepStocksBitsWhereThoseAreFixed) {
  for_each_edge([](size_t n, std::mt19937& random) {
    const std::vector<float> in = random_numbers<float>(n, random);
    const float* const first = in.data();
    std::vector<float> ours(n);
    std::vector<float> stock(n);
    thrust::exclusive_scan(thrust::device, first, first + n, ours.data(), 0.5F);
    thrust::exclusive_scan(stock_device(), first, first + n, stock.data(), 0.5F);
    EXPECT_TRUE(ours == stock);
#if THRUST_EXT_HAS_OMP
    EXPECT_EQ(TAKEN(n, thrust::reduce(thrust::device, first, first + n, 0.5F)),
              thrust::reduce(stock_device(), first, first + n, 0.5F));
#endif
  });
}

#if THRUST_EXT_HAS_TBB
TEST(FloatSums, AreTheSameOnAnyNumberOfThreads) {
  std::mt19937 random(4);
  for (const size_t n : {size_t{3}, size_t{5000}, size_t{300'001}}) {
    std::vector<float> in = random_numbers<float>(n, random);
    std::vector<float> first_results;
    for (const int threads : {1, 2, 7}) {
      std::vector<float> results(n);
      with_threads(threads, [&] {
        const auto first = on_device(in);
        TAKEN(shared_size, thrust::inclusive_scan(first, after(first, n), on_device(results)));
        results.push_back(TAKEN(shared_size, thrust::reduce(first, after(first, n))));
        results.push_back(TAKEN(shared_size, thrust::reduce(first, after(first, n), 0.F,
                                                            [](float a, float b) { return a + b; })));
      });
      first_results = threads == 1 ? results : first_results;
      EXPECT_TRUE(results == first_results) << threads << " threads";
    }
    const double exact = std::accumulate(in.begin(), in.end(), 0.0);
    for (const size_t place : {n - 1, n, n + 1}) {
      EXPECT_NEAR(first_results[place], exact, 1e-5 * std::abs(exact));
    }
  }
}

TEST(FloatSums, CombineNeighboursSoThatTermsCancel) {
  std::mt19937 random(5);
  for (const size_t n : {size_t{1000}, size_t{70'002}, size_t{4'000'000}}) {
    std::vector<float> terms(n);
    std::vector<float> factors(n);
    std::vector<float> opposites = random_numbers<float>(n, random);
    for (size_t i = 0; i != n; ++i) {
      terms[i] = i % 2 == 0 ? 100'001 : -100'000;
      factors[i] = i % 2 == 0 ? 2 : 0.5;
      opposites[i] = i % 2 == 0 ? opposites[i] : -opposites[i - 1];
    }
    with_threads(4, [&] {
      const auto on = thrust::device;
      EXPECT_EQ(TAKEN(shared_size, thrust::reduce(on, terms.begin(), terms.end())), n / 2);
      EXPECT_EQ(
          TAKEN(shared_size, thrust::reduce(on, factors.begin(), factors.end(), 1.F, std::multiplies<>())),
          1);
      EXPECT_EQ(TAKEN(shared_size, thrust::reduce(on, opposites.begin(), opposites.end())), 0);
    });
  }
}

TEST(FloatSums, OnOneThreadAreStocks) {
  std::mt19937 random(6);
  std::vector<float> in = random_numbers<float>(100'000, random);
  std::vector<float> ours(in.size());
  std::vector<float> stock(in.size());
  with_threads(1, [&] {
    const thrust::device_system_tag no_policy;
    thrust::inclusive_scan(no_policy, in.begin(), in.end(), ours.begin());
    thrust::inclusive_scan(thrust_ext::stock(no_policy), in.begin(), in.end(), stock.begin());
    EXPECT_TRUE(ours == stock);
    EXPECT_EQ(thrust::reduce(no_policy, in.begin(), in.end()),
              thrust::reduce(stock_device(), in.begin(), in.end()));
  });
}

TEST(FloatSums, TheLargestIsNotHiddenByANaN) {
  std::vector<float> in(200'000, NAN);
  in[123'456] = 2;
  EXPECT_EQ(TAKEN(in.size(), thrust::reduce(on_device(in), after(on_device(in), in.size()), 0.F,
                                            ::cuda::maximum<float>())),
            2);
}
#endif

}  // namespace
