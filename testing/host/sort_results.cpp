// Sorts on the host, against std::stable_sort.
#include <testing/support/threads.h>
#include <thrust/sort.h>

#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>

namespace {

// Each gives a key's bits from its index, the count and a random number.
using key_pattern = std::uint64_t (*)(size_t index, size_t count, std::uint64_t noise);

const std::pair<const char*, key_pattern> key_patterns[] = {
    {"random", [](size_t, size_t, std::uint64_t noise) { return noise; }},
    {"rising", [](size_t index, size_t, std::uint64_t) -> std::uint64_t { return index; }},
    {"falling", [](size_t index, size_t count, std::uint64_t) -> std::uint64_t { return count / 2 - index; }},
    {"constant", [](size_t, size_t, std::uint64_t) -> std::uint64_t { return 5; }},
    {"few values", [](size_t, size_t, std::uint64_t noise) { return noise % 5 * 0x9E3779B97F4A7C15U; }},
    {"ten bits", [](size_t, size_t, std::uint64_t noise) { return noise % 1024 * 8; }},
    {"skewed", [](size_t, size_t, std::uint64_t noise) { return noise >> noise % 64; }},
    {"one outlier", [](size_t index, size_t count, std::uint64_t noise) {
       return index == count / 3 ? ~noise % 77 - 99 : noise % 5000;
     }}};

template <class T>
std::vector<T> keys_of(key_pattern pattern, size_t count, std::mt19937& random) {
  using limits = std::numeric_limits<T>;
  const T specials[] = {limits::lowest(),
                        limits::max(),
                        limits::denorm_min(),
                        limits::infinity(),
                        static_cast<T>(-limits::infinity()),
                        T{0},
                        static_cast<T>(-T{0})};
  std::vector<T> keys(count);
  for (size_t i = 0; i < count; ++i) {
    const auto bits = static_cast<std::int64_t>(pattern(i, count, std::uint64_t{random()} << 32U | random()));
    keys[i] = pattern == key_patterns[0].second && random() % 20 == 0 ? specials[random() % 7]
                                                                      : static_cast<T>(bits);
  }
  return keys;
}

void for_each_input(size_t longest, const std::function<void(key_pattern, size_t, std::mt19937&)>& test) {
  std::mt19937 random(24);
  int threads = 0;
  for (const size_t count :
       {size_t{1}, size_t{2}, size_t{33}, size_t{130}, size_t{700}, size_t{8200}, longest}) {
    for (const auto& each : key_patterns) {
      SCOPED_TRACE(testing::Message() << count << " keys, " << each.first);
      with_threads(1 + threads++ % 5, [&] { test(each.second, count, random); });
    }
  }
}

template <class T>
bool has_same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) ==
         0;  // NOLINT(*-suspicious-memory-comparison)
}

// The indices of the keys in stable order.
std::vector<int> stable_order(size_t count, const std::function<bool(size_t, size_t)>& less) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return less(static_cast<size_t>(a), static_cast<size_t>(b)); });
  return order;
}

template <class T>
std::vector<T> in_order_of(const std::vector<int>& order, const std::vector<T>& elements) {
  std::vector<T> ordered(order.size());
  std::transform(order.begin(), order.end(), ordered.begin(),
                 [&](int i) { return elements[static_cast<size_t>(i)]; });
  return ordered;
}

std::vector<int> indices_up_to(size_t count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// Makes one sort. The shorter ones are ours only where they gain.
template <class Call>
void sorted_by_radix(size_t count, const Call& call) {
  const std::string trace = trace_of(call);
  if (count >= always_taken) {
    EXPECT_TRUE(mentions(trace, "path=radix"));
  }
}

template <class T, class Less = std::less<T>>
void expect_radix_sorts(size_t longest = always_taken) {
  for_each_input(longest, [](key_pattern pattern, size_t n, std::mt19937& random) {
    std::vector<T> keys = keys_of<T>(pattern, n, random);
    const std::vector<T> expected =
        in_order_of(stable_order(n, [&](size_t a, size_t b) { return Less()(keys[a], keys[b]); }), keys);
    sorted_by_radix(n, [&] { thrust::sort(thrust::device, keys.data(), keys.data() + n, Less()); });
    EXPECT_TRUE(has_same_bytes(keys, expected));
  });
}

TEST(RadixSorts, OrderEachKindOfNumber) {
  expect_radix_sorts<std::int8_t>();
  expect_radix_sorts<std::uint16_t, std::greater<>>();
  expect_radix_sorts<int>();
  expect_radix_sorts<float>();
  expect_radix_sorts<double, std::greater<double>>();
#ifdef THRUST_EXT_TEST_EVERY_SIZE
  for_each_type<byte, short, unsigned, long long, std::uint64_t, double>(
      [](auto each) { expect_radix_sorts<decltype(each)>(300'000); });
#endif
}

TEST(RadixSorts, OrderBools) {
  bool keys[1000];
  std::generate_n(&keys[0], 1000, [next = 0]() mutable { return ++next % 4 == 0; });
  thrust::sort(thrust::device, &keys[0], &keys[0] + 1000);
  EXPECT_TRUE(std::is_sorted(&keys[0], &keys[0] + 1000));
  EXPECT_EQ(std::count(&keys[0], &keys[0] + 1000, true), 250);
}

// Stock's own radix sort would put the negative zero first.
TEST(RadixSorts, LeaveFloatsToStockOnOneThreadUnlessAZeroIsNegative) {
  std::mt19937 random(3);
  const size_t n = 1001;
  for (const size_t place : {size_t{1}, n / 2, n - 1, n}) {
    std::vector<float> keys = keys_of<float>(key_patterns[6].second, n, random);
    keys[0] = 0;
    if (place != n) {
      keys[place] = -0.0F;
    }
    std::vector<float> expected = keys;
    std::stable_sort(expected.begin(), expected.end());
    const std::string trace = trace_of([&] { thrust::sort(thrust::seq, keys.data(), keys.data() + n); });
    EXPECT_EQ(trace.find("path=radix") != std::string::npos, place != n) << place;
    EXPECT_TRUE(has_same_bytes(keys, expected)) << place;
  }
}

// Whether a sort of the keys on so many threads is ours.
template <class T>
bool is_radix_sorted(int threads, std::vector<T> keys) {
  std::vector<T> expected = keys;
  std::stable_sort(expected.begin(), expected.end());
  std::string trace;
  with_threads(threads, [&] {
    trace = trace_of([&] { thrust::sort(thrust::device, keys.data(), keys.data() + keys.size()); });
  });
  EXPECT_TRUE(has_same_bytes(keys, expected));
  // Stock's own parallel sort calls the sequential one, which may be ours.
  return trace.find("path=radix") != std::string::npos && trace.find("seq") == std::string::npos;
}

template <class T>
bool takes_random(int threads, size_t count) {
  std::mt19937 random(6);
  return is_radix_sorted(threads, random_numbers<T>(count, random));
}

TEST(RadixSorts, LeaveNumbersToStockWhereTheyWouldNotGain) {
  std::mt19937 random(5);
  const auto some = random_numbers<std::uint16_t>(70'000, random);
  EXPECT_FALSE(is_radix_sorted(1, some) || is_radix_sorted(2, some));
  EXPECT_EQ(is_radix_sorted(3, some), !device_is_sequential);
  EXPECT_EQ(takes_random<std::uint64_t>(3, 5000), THRUST_EXT_HAS_TBB);

  std::vector<float> many = random_numbers<float>(140'000, random);
  EXPECT_FALSE(is_radix_sorted(2, many));
  EXPECT_EQ(is_radix_sorted(3, many), !device_is_sequential);
  many[7] = -0.0F;
  EXPECT_TRUE(is_radix_sorted(1, many) && is_radix_sorted(2, many));
}

TEST(RadixSorts, LeaveBytesThatThreadsWouldShare) {
  EXPECT_EQ(takes_random<std::uint8_t>(3, 1000), !device_is_sequential);
  EXPECT_FALSE(takes_random<std::uint8_t>(3, 135'000));
}

TEST(RadixSorts, LeaveShortIntegersThatOneThreadWouldSortInItsCache) {
  EXPECT_TRUE(takes_random<unsigned>(1, 40) && takes_random<unsigned>(1, always_taken));
  EXPECT_EQ(takes_random<unsigned>(3, 70'000), !device_is_sequential);
  EXPECT_EQ(takes_random<unsigned>(3, 17'000), THRUST_EXT_HAS_TBB);
  EXPECT_EQ(takes_random<unsigned>(3, 1000), !device_is_sequential);
  EXPECT_EQ(is_radix_sorted(1, std::vector<int>(1000)),
            !device_is_sequential || thrust_ext::detail::stock_missorts_ints);
}

TEST(RadixSorts, LeaveAllButAFewWideKeysOnOneOrTwoThreads) {
  for_each_type<std::int64_t, double>([](auto each) {
    using key = decltype(each);
    EXPECT_FALSE(takes_random<key>(1, 1000) || takes_random<key>(1, always_taken) ||
                 takes_random<key>(2, always_taken));
    EXPECT_EQ(takes_random<key>(3, always_taken), !device_is_sequential);
    EXPECT_TRUE(takes_random<key>(2, 40));
  });
}

// The longest input does not fit one thread's cache.
TEST(RadixSorts, KeepEqualKeysInOrder) {
  for_each_input(always_taken, [](key_pattern pattern, size_t n, std::mt19937& random) {
    std::vector<long> keys = keys_of<long>(pattern, n, random);
    const std::vector<int> order = stable_order(n, [&](size_t a, size_t b) { return keys[a] < keys[b]; });
    const std::vector<long> expected = in_order_of(order, keys);
    std::vector<int> values = indices_up_to(n);
    const auto first = on_device(keys);
    sorted_by_radix(
        n, [&] { thrust::sort_by_key(first, after(first, n), on_device(values), std::less<long>()); });
    EXPECT_TRUE(keys == expected);
    EXPECT_TRUE(values == order);
  });
}

TEST(RadixSorts, TakeZipsAsKeysAndAsValues) {
  for_each_input(17'000, [](key_pattern pattern, size_t n, std::mt19937& random) {
    std::vector<short> rows = keys_of<short>(key_patterns[4].second, n, random);
    std::vector<double> columns = keys_of<double>(pattern, n, random);
    const std::vector<int> order = stable_order(n, [&](size_t a, size_t b) {
      return std::pair(rows[a], columns[a]) < std::pair(rows[b], columns[b]);
    });
    const std::vector<double> expected = in_order_of(order, columns);
    std::vector<int> values = indices_up_to(n);
    std::vector<double> copies = columns;
    const auto keys = zipped(rows.data(), columns.data());
    const std::string trace = trace_of([&] {
      thrust::stable_sort_by_key(thrust::device, keys, after(keys, n), zipped(values.data(), copies.data()));
    });
    EXPECT_EQ(trace.find(device_system) != std::string::npos,
              THRUST_EXT_HAS_OMP ? n < 256 || n >= thrust_ext::detail::host::min_shared_radix_elements
                                 : n >= thrust_ext::detail::host::min_sort_block_elements);
    EXPECT_TRUE(values == order);
    EXPECT_TRUE(has_same_bytes(columns, expected) && has_same_bytes(copies, expected));
  });
}

// Makes one sort under THRUST_EXT_PURE, which must be ours if it is long enough and has threads.
template <class Call>
void merged(size_t count, const Call& call) {
  const with_switches pure(thrust_ext::detail::process::pure);
  const std::string trace = trace_of(call);
  if (count >= thrust_ext::detail::host::min_shared_merge_elements && thread_count() > 1) {
    EXPECT_TRUE(mentions(trace, "path=merges"));
  }
}

TEST(MergeSorts, KeepEqualKeysInOrder) {
  const with_switches pure(thrust_ext::detail::process::pure);
  for_each_input(70'000, [](key_pattern pattern, size_t n, std::mt19937& random) {
    std::vector<int> keys = keys_of<int>(pattern, n, random);
    const auto less = [](int a, int b) { return a / 4 < b / 4; };
    const std::vector<int> order =
        stable_order(n, [&](size_t a, size_t b) { return less(keys[a], keys[b]); });
    const std::vector<int> expected = in_order_of(order, keys);
    std::vector<int> values = indices_up_to(n);
    merged(n,
           [&] { thrust::sort_by_key(thrust::device, keys.data(), keys.data() + n, values.data(), less); });
    EXPECT_TRUE(keys == expected);
    EXPECT_TRUE(values == order);
  });
}

TEST(MergeSorts, OrderStrings) {
  for_each_input(3000, [](key_pattern pattern, size_t n, std::mt19937& random) {
    std::vector<std::string> words;
    for (const long key : keys_of<long>(pattern, n, random)) {
      words.push_back(std::to_string(key));
    }
    std::vector<std::string> expected = words;
    std::stable_sort(expected.begin(), expected.end());
    merged(n, [&] { thrust::stable_sort(thrust::device, words.data(), words.data() + n); });
    EXPECT_TRUE(words == expected);
  });
}

using int_order = std::function<bool(int, int)>;

TEST(MergeSorts, LoseNothingUnderAComparatorThatIsNoOrder) {
  if (device_is_sequential) {
    GTEST_SKIP() << "these sorts are left to stock";
  }
  const int_order orders[] = {[](int a, int b) { return a / 9 <= b / 9; }, [](int, int) { return true; },
                              [calls = std::make_shared<std::atomic<unsigned>>()](int, int) {
                                return ++*calls * 2654435761U >> 31U != 0;
                              }};
  for (const int_order& less : orders) {
    const size_t n = 70'000;
    std::vector<int> keys = indices_up_to(n);
    std::shuffle(keys.begin(), keys.end(), std::mt19937(1));
    with_threads(
        4, [&] { merged(n, [&] { thrust::sort(thrust::device, keys.data(), keys.data() + n, less); }); });
    EXPECT_EQ(std::is_sorted(keys.begin(), keys.end(), [](int a, int b) { return a / 9 < b / 9; }),
              &less == &orders[0]);
    std::sort(keys.begin(), keys.end());
    EXPECT_TRUE(keys == indices_up_to(n));
  }
}

TEST(MergeSorts, CompareAtMostNLogNTimesAndPassOnAnException) {
  if (device_is_sequential) {
    GTEST_SKIP() << "these sorts are left to stock";
  }
  const with_switches pure(thrust_ext::detail::process::pure);
  for_each_input(17'000, [](key_pattern pattern, size_t n, std::mt19937& random) {
    std::vector<int> keys = keys_of<int>(pattern, n, random);
    std::atomic<size_t> calls{0};
    size_t fails_at = 0;
    const int_order less = [&](int a, int b) {
      return ++calls == fails_at ? throw std::domain_error("no") : a < b;
    };
    const auto sort = [&] { thrust::sort(thrust::device, keys.data(), keys.data() + n, less); };
    if (n > 8192 && thread_count() > 1) {
      merged(n, sort);
      EXPECT_LT(static_cast<double>(calls), 1.3 * static_cast<double>(n) * std::log2(static_cast<double>(n)));
      fails_at = calls + n / 2;
      EXPECT_EQ(refusal_of<std::domain_error>(sort), "no");
    }
  });
}

TEST(Sorts, LeaveTheRangeAsItWasIfAnAllocationFails) {
  std::mt19937 random(2);
  const size_t n = 140'000;
  const std::vector<int> before = random_numbers<int>(n, random);
  std::vector<int> keys = before;
  std::vector<int> values = before;
  const auto sort = [&](counting_allocator& allocator) {
    thrust::sort_by_key(thrust::device(allocator), keys.data(), keys.data() + n, values.data());
  };
  with_threads(4, [&] {
    for (const size_t room : {size_t{0}, n * sizeof(int)}) {
      counting_allocator short_of_memory{room};
      EXPECT_THROW(sort(short_of_memory), std::bad_alloc);
      EXPECT_TRUE(keys == before && values == before);
    }
    counting_allocator enough;
    sort(enough);
    EXPECT_TRUE(std::is_sorted(keys.begin(), keys.end()));
    // The rows, and the counts of each block.
    EXPECT_LE(enough.peak, 2 * n * sizeof(int) + (size_t{128} << 10U));
    EXPECT_EQ(enough.held, 0U);
  });
}

}  // namespace
