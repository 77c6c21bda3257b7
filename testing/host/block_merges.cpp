// Merges and set operations, against the standard library. Values show which of two equal keys was kept.
#include <testing/support/threads.h>
#include <thrust/merge.h>
#include <thrust/set_operations.h>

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

// `ours(a, b, out)` returns the ends of its outputs, and `standard` is the same algorithm on rows.
void expect_as_standard(
    const std::function<std::pair<int*, int*>(const columns&, const columns&, columns&)>& ours,
    const std::function<void(const rows&, const rows&, rows&)>& standard) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    rows a = sorted_rows(trial == 0 ? 3 : shared_size + random() % 9000, 0, random);
    rows b = sorted_rows(trial == 1 ? 3 : shared_size + random() % 9000, 1'000'000, random);
    for (rows* const each : {&a, &b}) {
      // Both end with one key, so that no operation stops early. In two trials that key is most of the rows.
      const size_t equal = trial == 2 || (trial == 3 && each == &a) ? each->size() - 100 : 1;
      std::for_each(each->end() - static_cast<long>(equal), each->end(),
                    [](row& last) { last.first = 1 << 30; });
    }
    rows expected;
    standard(a, b, expected);
    const columns wanted(expected, 1);
    columns out({}, wanted.keys.size());
    with_threads(3 + trial % 4, [&] {
      EXPECT_EQ(TAKEN(shared_size, ours(columns(a), columns(b), out)).first, &out.keys.back());
    });
    EXPECT_TRUE(out.keys == wanted.keys);
    EXPECT_TRUE(out.values == wanted.values);
  }
}

#define KEYS_OF(in) in.keys.data(), in.keys.data() + in.keys.size()  // NOLINT(bugprone-macro-parentheses)
#define EXPECT_AS_STANDARD(name, ...)                                                                \
  expect_as_standard(                                                                                \
      [](const columns& a, const columns& b, columns& out) {                                         \
        const auto ends = thrust::name##_by_key(thrust::device, KEYS_OF(a), KEYS_OF(b), __VA_ARGS__, \
                                                out.keys.data(), out.values.data());                 \
        return std::pair(ends.first, ends.second);                                                   \
      },                                                                                             \
      [](const rows& a, const rows& b, rows& out) {                                                  \
        std::name(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(out),                   \
                  [](row x, row y) { return x.first < y.first; });                                   \
      })

TEST(Merges, TakeTheFirstRangesEqualKeysFirst) {
  EXPECT_AS_STANDARD(merge, a.values.data(), b.values.data());
}

TEST(SetOperations, PairOffEqualKeys) {
  EXPECT_AS_STANDARD(set_union, a.values.data(), b.values.data());
  EXPECT_AS_STANDARD(set_intersection, a.values.data());
  EXPECT_AS_STANDARD(set_difference, a.values.data(), b.values.data());
  EXPECT_AS_STANDARD(set_symmetric_difference, a.values.data(), b.values.data());
}

TEST(SetOperations, StayInBoundsUnderAComparatorThatIsNoOrder) {
  std::mt19937 random(4);
  const size_t n = shared_size;
  const std::vector<int> a = random_numbers<int>(n, random);
  const std::vector<int> b = random_numbers<int>(n, random);
  std::atomic<unsigned> calls{0};
  const auto tossed = [&](int /*x*/, int /*y*/) { return ++calls * 2654435761U >> 31U != 0; };
  with_threads(4, [&] {
    std::vector<int> out(2 * n);
    const int* const end = TAKEN(n, thrust::set_union(thrust::device, a.data(), a.data() + n, b.data(),
                                                      b.data() + n, out.data(), tossed));
    EXPECT_LE(end, out.data() + out.size());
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
