// Compactions, against the standard library. An output's unwritten end must keep its guards.
#include <testing/support/threads.h>
#include <thrust/copy.h>
#include <thrust/remove.h>
#include <thrust/unique.h>

#include <atomic>
#include <numeric>

namespace {

constexpr int guard = -77;

struct is_odd {
  bool operator()(int x) const { return x % 2 != 0; }
};

// Stretches of which all, none, a few or half are odd.
std::vector<int> mixed_numbers(size_t count, std::mt19937& random) {
  std::vector<int> numbers;
  while (numbers.size() < count) {
    const auto kind = random() % 5;
    for (size_t left = random() % (count / 3 + 1) + 1; left != 0 && numbers.size() < count; --left) {
      const bool odd = kind == 0 || (kind == 1 && random() % 100 == 0) || (kind > 2 && random() % 2 == 0);
      numbers.push_back(static_cast<int>(numbers.size()) * 2 + (odd ? 1 : 0));
    }
  }
  return numbers;
}

std::vector<int> those_that_are(bool odd, const std::vector<int>& stencil, const std::vector<int>& values) {
  std::vector<int> kept;
  for (size_t i = 0; i < values.size(); ++i) {
    if (is_odd{}(stencil[i]) == odd) {
      kept.push_back(values[i]);
    }
  }
  return kept;
}

// `out` starts with `kept`, up to `end`. The rest is as in `before`.
testing::AssertionResult holds(const std::vector<int>& out, const int* end, const std::vector<int>& kept,
                               std::vector<int> before = {}) {
  before.resize(out.size(), guard);
  std::copy(kept.begin(), kept.end(), before.begin());
  return testing::AssertionResult(end == out.data() + kept.size() && out == before)
         << end - out.data() << " kept";
}

TEST(Compactions, CopyWhatIsKeptAndNothingElse) {
  for_each_edge([](size_t n, std::mt19937& random) {
    std::vector<int> in = mixed_numbers(n, random);
    std::vector<int> stencil = mixed_numbers(n, random);
    const int* const first = in.data();
    std::vector<int> out(n + 1, guard);
    const int* end = TAKEN(n, thrust::copy_if(thrust::device, first, first + n, out.data(), is_odd{}));
    EXPECT_TRUE(holds(out, end, those_that_are(true, in, in)));
    out.assign(n + 1, guard);
    end = TAKEN(n, thrust::copy_if(on_device(in), after(on_device(in), n), on_device(stencil), on_device(out),
                                   thrust::placeholders::_1 & 1))
              .get();
    EXPECT_TRUE(holds(out, end, those_that_are(true, stencil, in)));
    out.assign(n + 1, guard);
    end = TAKEN(
        n, thrust::remove_copy_if(thrust::device, first, first + n, stencil.data(), out.data(), is_odd{}));
    EXPECT_TRUE(holds(out, end, those_that_are(false, stencil, in)));
  });
}

TEST(Compactions, RemoveInPlace) {
  for_each_edge([](size_t n, std::mt19937& random) {
    const std::vector<int> in = mixed_numbers(n, random);
    std::vector<int> range = in;
    const int* end =
        TAKEN(n, thrust::remove_if(on_device(range), after(on_device(range), n), is_odd{})).get();
    EXPECT_TRUE(holds(range, end, those_that_are(false, in, in), in));

    // The stencil is a part of the zip.
    range = in;
    std::vector<int> keys = mixed_numbers(n, random);
    const std::vector<int> kept = those_that_are(false, keys, in);
    const auto both = zipped(keys.data(), range.data());
    end = range.data() +
          (TAKEN(n, thrust::remove_if(thrust::device, both, after(both, n), keys.data(), is_odd{})) - both);
    EXPECT_TRUE(holds(range, end, kept, in));

    // Stock allows this where it runs on one thread.
    if (n < shared_size) {
      return;
    }
    range = in;
    end = TAKEN(n, thrust::copy_if(thrust::device, std::as_const(range).data(),
                                   std::as_const(range).data() + n, range.data(), is_odd{}));
    EXPECT_TRUE(holds(range, end, those_that_are(true, in, in), in));
  });
}

TEST(Compactions, RemoveOneValue) {
  with_threads(4, [] {
    std::vector<int> range(2 * thrust_ext::detail::host::long_lap_elements + 77);
    std::iota(range.begin(), range.end(), 0);
    std::vector<int> kept = range;
    kept.erase(kept.begin() + 70);
    const std::vector<int> before = range;
    int* const first = range.data();
    const size_t n = range.size();
    EXPECT_TRUE(holds(range, TAKEN(n, thrust::remove(thrust::device, first, first + n, 70)), kept, before));
  });
}

TEST(Compactions, KeepTheFirstOfEachGroup) {
  for_each_edge([](size_t n, std::mt19937& random) {
    const std::vector<int> in = grouped_keys(n, random);
    const std::vector<int> values = mixed_numbers(n, random);
    std::vector<int> keys_kept;
    std::vector<int> values_kept;
    for (size_t i = 0; i < n; ++i) {
      if (i == 0 || in[i] != in[i - 1]) {
        keys_kept.push_back(in[i]);
        values_kept.push_back(values[i]);
      }
    }
    std::vector<int> keys = in;
    EXPECT_TRUE(holds(keys, TAKEN(n, thrust::unique(on_device(keys), after(on_device(keys), n))).get(),
                      keys_kept, in));
    keys = in;
    std::vector<int> out = values;
    const auto ends = TAKEN(n, thrust::unique_by_key(thrust::device, keys.data(), keys.data() + n, out.data(),
                                                     [](int a, int b) { return a == b; }));
    EXPECT_TRUE(holds(keys, ends.first, keys_kept, in));
    EXPECT_TRUE(holds(out, ends.second, values_kept, values));
    out.assign(n + 1, guard);
    EXPECT_TRUE(holds(
        out, TAKEN(n, thrust::unique_copy(thrust::device, in.data(), in.data() + n, out.data())), keys_kept));
  });
}

TEST(Compactions, UniquePassesItsKeysInStocksOrder) {
  with_threads(4, [] {
    std::mt19937 random(1);
    const size_t n = shared_size;
    const std::vector<int> in = random_numbers<int>(n, random);
    std::vector<int> ours(n);
    std::vector<int> stock(n);
    TAKEN(n, thrust::unique_copy(thrust::device, in.data(), in.data() + n, ours.data(), std::less<>()));
    thrust::unique_copy(stock_device(), in.data(), in.data() + n, stock.data(), std::less<>());
    EXPECT_TRUE(ours == stock);
  });
}

TEST(Compactions, CopyStringsAndCallThePredicateOnceForEach) {
  with_threads(4, [] {
    const size_t n = shared_size;
    std::vector<std::string> in(n);
    for (size_t i = 0; i < n; ++i) {
      in[i] = std::string(i % 40, 'x');
    }
    std::atomic<size_t> calls{0};
    const auto is_long = [&calls](const std::string& text) { return ++calls, text.size() > 20; };
    std::vector<std::string> out(n);
    std::vector<std::string> expected(n);
    TAKEN(n, thrust::copy_if(thrust::device, in.data(), in.data() + n, out.data(), is_long));
    EXPECT_EQ(calls, n);
    std::copy_if(in.begin(), in.end(), expected.begin(), is_long);
    EXPECT_TRUE(out == expected);
  });
}

}  // namespace
