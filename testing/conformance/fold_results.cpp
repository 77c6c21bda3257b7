// What searches, counts and extremes return.
#include <testing/support/ranges.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/logical.h>
#include <thrust/mismatch.h>
#include <thrust/sort.h>

#include <climits>
#include <cmath>
#include <limits>

namespace {

using FoldResults = OnDevice;
using thrust::device;

template <class T>
struct is_over {
  T limit;
  HOST_DEVICE bool operator()(T x) const { return x > limit; }
};

// It is not const either.
template <class T>
struct is_over_by_reference {
  T limit;
  HOST_DEVICE bool operator()(const T& x) { return x > limit; }
};

// Lengths round a word, a stretch, a tile and a turn, and one that every thread has a share of.
constexpr size_t fold_lengths[] = {1, 2, 33, 128, 513, 1040, 2100, 8192, 33'000, 140'001};

// Calls `check(values, offset, index)` with numbers from 10 to 89, a random offset and a random index.
template <class T, class Check>
void for_random_ranges(Check check) {
  std::mt19937 random(sizeof(T));
  on_every_fold_path([&] {
    for (const size_t count : fold_lengths) {
      std::vector<T> values(count);
      for (T& value : values) {
        value = static_cast<T>(10 + random() % 80);
      }
      const size_t offset = random() % 40;
      SCOPED_TRACE(testing::Message() << count << " elements of " << sizeof(T) << " bytes at +" << offset);
      check(values, offset, random() % count);
    }
  });
}

template <class T>
void expect_searches_exact() {
  for_random_ranges<T>([](std::vector<T>& values, size_t offset, size_t match) {
    const auto count = static_cast<std::ptrdiff_t>(values.size());
    const auto at = static_cast<std::ptrdiff_t>(match);
    const device_range<T> clean(values, offset, T{100});
    EXPECT_EQ(thrust::find(device, clean.first, clean.last, T{100}), clean.last);
    EXPECT_TRUE(thrust::none_of(device, clean.first, clean.last, is_over<T>{89}));
    EXPECT_TRUE(thrust::all_of(device, clean.first, clean.last, thrust::placeholders::_1 < T{90}));

    values[match] = values.back() = values[(match + values.size()) / 2] = T{100};
    const device_range<T> planted(values, offset + 3, T{100});
    EXPECT_EQ(thrust::find(device, planted.first, planted.last, T{100}) - planted.first, at);
    EXPECT_EQ(thrust::find_if(device, planted.first, planted.last, is_over<T>{89}) - planted.first, at);
    EXPECT_EQ(
        thrust::find_if(device, planted.first, planted.last, is_over_by_reference<T>{89}) - planted.first,
        at);
    EXPECT_EQ(thrust::find_if_not(device, planted.first, planted.last, thrust::placeholders::_1 < T{90}) -
                  planted.first,
              at);
    const auto differing = thrust::mismatch(device, clean.first, clean.last, planted.first);
    EXPECT_EQ(differing.first - clean.first, at);
    EXPECT_EQ(differing.second - planted.first, at);
    EXPECT_TRUE(thrust::equal(device, clean.first, clean.first + at, planted.first));
    EXPECT_FALSE(thrust::equal(device, clean.first, clean.first + at + 1, planted.first));

    EXPECT_EQ(thrust::count(device, planted.first, planted.last, T{100}),
              std::count(values.begin(), values.end(), T{100}));
    EXPECT_EQ(thrust::count_if(device, planted.first, planted.last, is_over<T>{50}),
              std::count_if(values.begin(), values.end(), is_over<T>{50}));
    EXPECT_EQ(thrust::count_if(device, planted.first, planted.last, is_over_by_reference<T>{0}), count);

    for (size_t i = 0; i < values.size(); ++i) {
      const size_t level = 1 + 99 * i / values.size();
      values[i] = static_cast<T>(level);
    }
    const device_range<T> sorted(values, offset, T{0});
    EXPECT_TRUE(thrust::is_sorted(device, sorted.first, sorted.last));
    values[match] = 0;
    const device_range<T> broken(values, offset, T{100});
    EXPECT_EQ(thrust::is_sorted_until(device, broken.first, broken.last) - broken.first,
              at == 0 ? count : at);
  });
}

TEST_F(FoldResults, SearchesAndCountsOfRandomRanges) {
  for_each_type<std::uint8_t, std::int16_t, float, std::int64_t>(
      [](auto type) { expect_searches_exact<decltype(type)>(); });
}

template <class T, class... Compare>
void expect_first_extremes(const std::vector<T>& values, const device_range<T>& range, Compare... compare) {
  const auto least = std::min_element(values.begin(), values.end(), compare...) - values.begin();
  const auto greatest = std::max_element(values.begin(), values.end(), compare...) - values.begin();
  if constexpr (sizeof...(Compare) == 0) {
    EXPECT_EQ(thrust::min_element(device, range.first, range.last) - range.first, least);
    EXPECT_EQ(thrust::max_element(device, range.first, range.last) - range.first, greatest);
  }
  const auto both = thrust::minmax_element(device, range.first, range.last, compare...);
  EXPECT_EQ(both.first - range.first, least);
  EXPECT_EQ(both.second - range.first, greatest);
}

template <class T>
void expect_extremes_exact() {
  for_random_ranges<T>([](std::vector<T>& values, size_t offset, size_t place) {
    expect_first_extremes(values, device_range<T>(values, offset, T{100}));
    values[place] = values.back() = std::numeric_limits<T>::max();
    values[place / 2] = values[(place + values.size()) / 2] = std::numeric_limits<T>::lowest();
    const device_range<T> planted(values, offset, T{0});
    expect_first_extremes(values, planted);
    expect_first_extremes(values, planted, ::cuda::std::greater<T>{});
  });
}

TEST_F(FoldResults, ExtremesAreTheFirstOfEquals) {
  for_each_type<std::int8_t, std::uint16_t, float>(
      [](auto type) { expect_extremes_exact<decltype(type)>(); });
}

struct is_same_as {
  HOST_DEVICE bool operator()(byte a, byte b) const { return a == b; }
};

struct is_less {
  HOST_DEVICE bool operator()(byte a, byte b) const { return a < b; }
};

// The host shares out an unknown predicate in other ways once the range is long.
TEST_F(FoldResults, OwnPredicatesOnShortAndLongRanges) {
  for (const std::ptrdiff_t count : {100, 20'000, 1'200'000}) {
    byte_vector values(static_cast<size_t>(count), 1);
    const device_range<byte> ones(values);
    std::fill(values.end() - count / 10, values.end(), 0);
    const device_range<byte> range(values, 1);
    const byte* const first_zero = range.last - count / 10;
    EXPECT_EQ(thrust::count_if(device, range.first, range.last, is_over<byte>{0}), count - count / 10);
    EXPECT_EQ(thrust::find_if_not(device, range.first, range.last, is_over<byte>{0}), first_zero);
    EXPECT_EQ(thrust::mismatch(device, range.first, range.last, ones.first, is_same_as{}).first, first_zero);
    EXPECT_EQ(thrust::is_sorted_until(device, range.first, range.last, is_less{}), first_zero);
  }
}

TEST_F(FoldResults, BothZerosAreEqualExtremes) {
  for (const size_t count : {size_t{5}, size_t{700}}) {
    std::vector<float> values(count, 1.0F);
    values[2] = 0.0F;
    values[3] = -0.0F;
    expect_first_extremes(values, device_range<float>(values));
  }
}

// A NaN is the answer only if it comes first, as in a sequential loop.
TEST_F(FoldResults, ExtremesAmongNansAreSequentialOnes) {
  for_random_ranges<float>([](std::vector<float>& values, size_t offset, size_t place) {
    for (size_t i = 1 + place % 3; i < values.size(); i += 1 + place % 50) {
      values[i] = std::nanf("");
    }
    expect_first_extremes(values, device_range<float>(values, offset));
    values[0] = std::nanf("");
    expect_first_extremes(values, device_range<float>(values, offset));
  });
}

TEST_F(FoldResults, ValuesOfAnotherTypeCompareAsInTheLanguage) {
  constexpr std::ptrdiff_t count = 3000;
  const device_range<unsigned> maxima(std::vector<unsigned>(count, UINT_MAX));
  const device_range<byte> bytes(byte_vector(count, 255));
  const device_range<byte> zeros(byte_vector(count, 0));
  const device_range<int> twos(std::vector<int>(count, 2));
  EXPECT_EQ(thrust::find(device, maxima.first, maxima.last, -1), maxima.first);
  EXPECT_EQ(thrust::find(device, bytes.first, bytes.last, -1), bytes.last);
  EXPECT_EQ(thrust::count(device, zeros.first, zeros.last, 256), 0);
  EXPECT_EQ(thrust::count(device, bytes.first, bytes.last, 255), count);
  EXPECT_EQ(thrust::find(device, twos.first, twos.last, 2.5), twos.last);
}

struct low_bits_of {
  HOST_DEVICE int operator()(int x) const { return x & 6; }
};

TEST_F(FoldResults, FollowWhereStocksSystemsDiffer) {
  const device_range<int> twos(std::vector<int>(3000, 2));
  const device_range<double> more(std::vector<double>(3000, 2.5));
  EXPECT_EQ(thrust::equal(device, twos.first, twos.last, more.first), THRUST_EXT_HAS_CUDA != 0);
  EXPECT_EQ(thrust::equal(stock_device(), twos.first, twos.last, more.first), THRUST_EXT_HAS_CUDA != 0);
  EXPECT_EQ(thrust::count_if(device, twos.first, twos.last, low_bits_of{}),
            thrust::count_if(stock_device(), twos.first, twos.last, low_bits_of{}));
}

struct padded {
  char tag;
  int value;
  HOST_DEVICE bool operator==(const padded& other) const { return tag == other.tag && value == other.value; }
  HOST_DEVICE bool operator<(const padded& other) const { return value < other.value; }
};

TEST_F(FoldResults, CompareValuesAndNotBytes) {
  constexpr size_t count = 3000;
  std::vector<padded> a(count);
  std::vector<padded> b(count);
  std::memset(static_cast<void*>(b.data()), 0xFF, count * sizeof(padded));
  for (size_t i = 0; i < count; ++i) {
    a[i].tag = b[i].tag = 'x';
    a[i].value = b[i].value = static_cast<int>(i % 1000);
  }
  const device_range<padded> left(a);
  const device_range<padded> right(b);
  EXPECT_TRUE(thrust::equal(device, left.first, left.last, right.first));
  EXPECT_EQ(thrust::find(device, right.first, right.last, a[77]) - right.first, 77);
  EXPECT_EQ(thrust::max_element(device, right.first, right.last) - right.first, 999);

  const device_range<float> plus(std::vector<float>(count, 0.0F));
  const device_range<float> minus(std::vector<float>(count, -0.0F));
  const device_range<float> nans(std::vector<float>(count, std::nanf("")));
  EXPECT_TRUE(thrust::equal(device, plus.first, plus.last, minus.first));
  EXPECT_FALSE(thrust::equal(device, nans.first, nans.last, nans.first));
}

struct reports_outsiders {
  int* saw_one;
  HOST_DEVICE bool operator()(short x) const {
    if (x != 1) {
      *saw_one = 1;
    }
    return x != 1;
  }
};

TEST_F(FoldResults, PredicatesSeeNothingOutsideTheRange) {
  const device_range<int> saw_one(std::vector<int>{0});
  on_every_fold_path([&] {
    for (size_t offset = 1; offset < 40; ++offset) {
      const device_range<short> range(std::vector<short>(2048 + offset % 3, 1), offset, short{7});
      ASSERT_EQ(thrust::find_if(device, range.first, range.last, reports_outsiders{saw_one.first}),
                range.last);
      ASSERT_EQ(thrust::find(device, range.first, range.last, short{7}), range.last);
    }
  });
  EXPECT_EQ(read_elements(saw_one.first, 1)[0], 0);
}

TEST_F(FoldResults, EmptyRangesAreNotTouched) {
  int* const none = nullptr;
  EXPECT_EQ(thrust::find(device, none, none, 1), none);
  EXPECT_EQ(thrust::count(device, none, none, 1), 0);
  EXPECT_TRUE(thrust::all_of(device, none, none, is_over<int>{0}));
  EXPECT_TRUE(thrust::equal(device, none, none, none));
  EXPECT_TRUE(thrust::is_sorted(device, none, none));
  EXPECT_EQ(thrust::minmax_element(device, none, none).second, none);
}

TEST_F(FoldResults, CountsPast32Bits) {
  constexpr size_t largest = (size_t{1} << 31U) + 77;
  const device_buffer buffer(largest);
  const byte* const first = buffer.at(0);
  for (const size_t count : {size_t{INT_MAX}, largest}) {
    const auto size = static_cast<std::ptrdiff_t>(count);
    set_bytes(buffer.at(count - 2), 255, 1);
    EXPECT_EQ(thrust::count(device, first, first + count, guard_byte), size - 1);
    EXPECT_EQ(thrust::find(device, first, first + count, 255) - first, size - 2);
    EXPECT_EQ(thrust::max_element(device, first, first + count) - first, size - 2);
    set_bytes(buffer.at(count - 2), guard_byte, 1);
  }
}

}  // namespace
