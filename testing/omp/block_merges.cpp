// Merges, against the standard library. Values show which of two equal keys came first.
#include <testing/support/threads.h>
#include <thrust/merge.h>

#include <atomic>

namespace {

using row = std::pair<int, int>;
using rows = std::vector<row>;

struct columns {
  std::vector<int> keys;
  std::vector<int> values;

  explicit columns(const rows& all, size_t guards = 0) : keys(all.size() + guards, -1), values(keys) {
    for (size_t i = 0; i < all.size(); ++i) {
      std::tie(keys[i], values[i]) = all[i];
    }
  }
};

// Stretches of sparse keys, of dense ones and of one key.
rows sorted_rows(size_t count, int first_value, std::mt19937& random) {
  rows all;
  for (int key = 0; all.size() < count;) {
    const auto kind = random() % 8;
    for (auto left = random() % 30'000; left != 0 && all.size() < count; --left) {
      key += static_cast<int>(kind == 0 ? 0 : kind == 1 ? 1 : random() % 3);
      all.emplace_back(key, first_value++);
    }
  }
  return all;
}

TEST(Merges, TakeTheFirstRangesEqualKeysFirst) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    rows a = sorted_rows(trial == 0 ? 3 : shared_size + random() % 9000, 0, random);
    rows b = sorted_rows(trial == 1 ? 3 : shared_size + random() % 9000, 1'000'000, random);
    for (rows* const each : {&a, &b}) {
      // Both end with one key. In two trials that key is most of the rows.
      const size_t equal = trial == 2 || (trial == 3 && each == &a) ? each->size() - 100 : 1;
      std::for_each(each->end() - static_cast<long>(equal), each->end(),
                    [](row& last) { last.first = 1 << 30; });
    }
    rows expected;
    std::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(expected),
               [](row x, row y) { return x.first < y.first; });
    const columns first(a);
    const columns second(b);
    const columns wanted(expected, 1);
    columns out({}, wanted.keys.size());
    with_threads(3 + trial % 4, [&] {
      EXPECT_EQ(
          TAKEN(shared_size, thrust::merge_by_key(thrust::device, first.keys.begin(), first.keys.end(),
                                                  second.keys.begin(), second.keys.end(), first.values.data(),
                                                  second.values.data(), out.keys.data(), out.values.data()))
              .first,
          &out.keys.back());
    });
    EXPECT_TRUE(out.keys == wanted.keys);
    EXPECT_TRUE(out.values == wanted.values);
  }
}

TEST(Merges, StayInBoundsUnderAComparatorThatIsNoOrder) {
  std::mt19937 random(4);
  const size_t n = shared_size;
  const std::vector<int> a = random_numbers<int>(n, random);
  const std::vector<int> b = random_numbers<int>(n, random);
  std::atomic<unsigned> calls{0};
  const auto tossed = [&](int /*x*/, int /*y*/) { return ++calls * 2654435761U >> 31U != 0; };
  with_threads(4, [&] {
    std::vector<int> out(2 * n);
    TAKEN(n,
          thrust::merge(thrust::device, a.data(), a.data() + n, b.data(), b.data() + n, out.data(), tossed));
    std::vector<int> both = a;
    both.insert(both.end(), b.begin(), b.end());
    std::sort(both.begin(), both.end());
    std::sort(out.begin(), out.end());
    EXPECT_TRUE(out == both);
  });
}

}  // namespace
