// The sorts that give CUB less to do. Their results are stock's, bit for bit.
#include <testing/support/ranges.h>
#include <testing/support/scratch.h>
#include <testing/support/streams.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>
#include <thrust_ext/nosync.h>

#include <limits>

namespace radix_sorts {
namespace {

namespace ours = thrust_ext::detail::cuda;
namespace operators = thrust_ext::detail::stock_operators;

constexpr size_t rows = 20'011;

// Makes short sorts ours.
class RadixSorts : public OnDevice {
 protected:
  RadixSorts() { ours::survey_credit::of_thread() = {}; }
  ~RadixSorts() override { ours::resident_threads() = real_threads_; }

  // Numbers from `least` on, in steps of `step`.
  template <class T>
  std::vector<T> numbers(T least, std::uint64_t kinds, T step = 1) {
    std::vector<T> all(rows);
    for (T& each : all) {
      each = static_cast<T>(least + static_cast<T>(random_() % kinds) * step);
    }
    return all;
  }

  template <class T>
  std::vector<T> noise() {
    std::vector<T> all(rows);
    std::generate_n(reinterpret_cast<byte*>(all.data()), rows * sizeof(T),
                    [&] { return static_cast<byte>(random_()); });
    return all;
  }

 private:
  size_t real_threads_ = std::exchange(ours::resident_threads(), 64);
  std::mt19937_64 random_{7};  // NOLINT(*-msc*, *-random-generator-seed)
};

template <class Sort, class Policy, class... Ts>
std::vector<byte_vector> sorted_by(Sort sort, const Policy& policy, const device_range<Ts>&... ranges) {
  sort(policy, ranges.first...);
  return {ranges.buffer.read()...};
}

// Compares `sort(policy, columns...)` on stock and on thrust_ext, guards included. Returns the trace.
template <class Sort, class... Ts>
std::string compare_with_stock(Sort sort, const std::vector<Ts>&... columns) {
  const std::tuple<device_range<Ts>...> ranges{device_range<Ts>(columns, 1)...};
  std::vector<byte_vector> actual;
  const std::string trace = trace_of([&] {
    actual =
        std::apply([&](const auto&... each) { return sorted_by(sort, thrust::device, each...); }, ranges);
  });
  const std::vector<byte_vector> expected = sorted_by(sort, stock_device(), device_range<Ts>(columns, 1)...);
  for (size_t column = 0; column != expected.size(); ++column) {
    EXPECT_TRUE(same_bytes(actual[column], expected[column])) << "column " << column;
  }
  return trace;
}

testing::AssertionResult is_left(const std::string& trace) {
  return trace.find("sort") == std::string::npos ? testing::AssertionSuccess()
                                                 : testing::AssertionFailure() << trace;
}

const auto sort_keys = [](const auto& on, auto* keys) { thrust::sort(on, keys, keys + rows); };
const auto sort_pairs = [](const auto& on, auto* keys, auto* values) {
  thrust::sort_by_key(on, keys, keys + rows, values);
};
const auto sort_zips = [](const auto& on, auto* major, auto* minor, auto* values) {
  const auto keys = thrust::make_zip_iterator(major, minor);
  thrust::stable_sort_by_key(on, keys, keys + rows, values);
};

TEST_F(RadixSorts, SortOnlyTheBitsThatDiffer) {
  for (const auto& keys :
       {numbers(0, 65'536), numbers(-300, 200), numbers(5, 1), numbers(1 << 30, 3), numbers(3, 999, 4096)}) {
    EXPECT_TRUE(mentions(compare_with_stock(sort_keys, keys), "path=radix"));
    EXPECT_TRUE(mentions(compare_with_stock(sort_pairs, keys, noise<int>()), "path=radix"));
  }
  const auto falling = [](const auto& on, auto* keys, auto* values) {
    thrust::stable_sort_by_key(on, keys, keys + rows, values, operators::greater<std::int64_t>());
  };
  EXPECT_TRUE(
      mentions(compare_with_stock(falling, numbers<std::int64_t>(-(1LL << 40), 5000, 999), noise<int>()),
               "path=radix"));
}

TEST_F(RadixSorts, SkipTheCopiesOfASign) {
  const auto falling = [](const auto& on, auto* keys, auto* values) {
    thrust::stable_sort_by_key(on, keys, keys + rows, values, operators::greater<std::int64_t>());
  };
  // After two surveys that saved no pass, the next sort would be stock's.
  for (const auto& keys : {numbers(-512, 1024), numbers(-1, 2), numbers(-32'768, 65'536), numbers(-4, 2, 8),
                           numbers(-6001, 999, 16), numbers(-2, 130)}) {
    EXPECT_TRUE(mentions(compare_with_stock(sort_keys, keys), "path=radix"));
    EXPECT_TRUE(mentions(compare_with_stock(sort_pairs, keys, noise<int>()), "path=radix"));
    EXPECT_TRUE(mentions(
        compare_with_stock(falling, std::vector<std::int64_t>(keys.begin(), keys.end()), noise<int>()),
        "path=radix"));
    EXPECT_TRUE(mentions(compare_with_stock(sort_zips, numbers<std::int64_t>(-3, 7), keys, noise<int>()),
                         "path=radix"));
    EXPECT_TRUE(mentions(compare_with_stock(sort_zips, keys, numbers<std::int8_t>(-20, 50), noise<int>()),
                         "path=radix"));
  }
}

TEST_F(RadixSorts, SeeOneKeyWithOtherBitsAnywhere) {
  for (const size_t place : {size_t{0}, rows / 2, rows - 1}) {
    for (const int outlier : {-1, 1 << 15, 1 << 29}) {
      std::vector<int> keys = numbers(0, 100);
      keys[place] = outlier;
      ours::survey_credit::of_thread() = {};
      EXPECT_TRUE(mentions(compare_with_stock(sort_pairs, keys, noise<int>()), "path=radix"));
    }
  }
}

TEST_F(RadixSorts, StopSurveyingKeysThatUseAllTheirBits) {
  EXPECT_TRUE(mentions(compare_with_stock(sort_keys, noise<int>()), "path=radix"));
  EXPECT_TRUE(mentions(compare_with_stock(sort_keys, noise<int>()), "path=radix"));
  EXPECT_TRUE(is_left(compare_with_stock(sort_keys, noise<int>())));
  ours::survey_credit::of_thread().count_keys(ours::keys_per_survey);
  for (int round = 0; round != 3; ++round) {
    EXPECT_TRUE(mentions(compare_with_stock(sort_keys, numbers(0, 9)), "path=radix"));
    EXPECT_TRUE(mentions(compare_with_stock(sort_keys, noise<int>()), "path=radix"));
  }
}

TEST_F(RadixSorts, PackZipsOfNumbers) {
  for (const auto& major : {numbers(0, 50), numbers(-25, 50), numbers(7, 1), noise<int>()}) {
    for (const auto& minor : {numbers(0, 40, 8), numbers(-9, 1), noise<int>()}) {
      EXPECT_TRUE(mentions(compare_with_stock(sort_zips, major, minor, noise<int>()), "path=radix"));
    }
  }
  const auto falling = [](const auto& on, auto* a, auto* b, auto* c) {
    const auto keys = thrust::make_zip_iterator(thrust::device_pointer_cast(a), b, c);
    thrust::sort(on, keys, keys + rows,
                 operators::greater<::cuda::std::tuple<signed char, std::uint64_t, float>>());
  };
  EXPECT_TRUE(mentions(
      compare_with_stock(falling, numbers<signed char>(-2, 4),
                         numbers<std::uint64_t>(1ULL << 63, 9, 1ULL << 40), numbers(-3.0F, 25, 0.25F)),
      "path=radix"));
}

TEST_F(RadixSorts, LeaveZipsThatNoCodeCanStandFor) {
  for (const float odd : {-0.0F, std::numeric_limits<float>::quiet_NaN()}) {
    std::vector<float> minor = numbers(-1.0F, 3);
    EXPECT_TRUE(mentions(compare_with_stock(sort_zips, numbers(0, 5), minor, noise<int>()), "path=radix"));
    minor[rows / 3] = odd;
    EXPECT_TRUE(is_left(compare_with_stock(sort_zips, numbers(0, 5), minor, noise<int>())));
  }
  ours::survey_credit::of_thread() = {};
  EXPECT_TRUE(is_left(compare_with_stock(sort_zips, numbers(0, 5), noise<std::int64_t>(), noise<int>())));
}

TEST_F(RadixSorts, LeaveZipsOfManyColumns) {
  const auto sort_twelve = [](const auto& on, short* a) {
    const auto keys = thrust::make_zip_iterator(a, a, a, a, a, a, a, a, a, a, a, a);
    thrust::sort(on, keys, keys + rows);
  };
  EXPECT_TRUE(is_left(compare_with_stock(sort_twelve, numbers<short>(0, 9))));
}

TEST_F(RadixSorts, GatherWideValuesOnce) {
  for (const auto& keys : {numbers(0, 200), numbers(0, 60'000), noise<int>()}) {
    EXPECT_TRUE(mentions(compare_with_stock(sort_pairs, keys, noise<blob<32, 4>>()), "path=indices"));
  }
  EXPECT_TRUE(mentions(compare_with_stock(sort_pairs, noise<float>(), noise<blob<33>>()), "path=indices"));
  EXPECT_TRUE(mentions(compare_with_stock(sort_zips, numbers(0, 9), numbers(0, 9), noise<blob<32, 4>>()),
                       "path=indices"));

  const auto off_words = [](const auto& on, int* keys, blob<32, 4>* values) {
    thrust::sort_by_key(on, keys, keys + rows - 1, reinterpret_cast<blob<32, 4>*>(values->bytes + 4));
  };
  EXPECT_TRUE(mentions(compare_with_stock(off_words, noise<int>(), noise<blob<32, 4>>()), "path=indices"));
}

const auto sort_with_zip = [](const auto& on, int* keys, auto*... values) {
  thrust::sort_by_key(on, keys, keys + rows, thrust::make_zip_iterator(values...));
};

TEST_F(RadixSorts, MoveZipsOfValues) {
  EXPECT_TRUE(mentions(compare_with_stock(sort_with_zip, numbers(0, 200), noise<int>(), noise<short>()),
                       "path=radix"));
  EXPECT_TRUE(mentions(compare_with_stock(sort_with_zip, noise<int>(), noise<double>(), noise<blob<32, 4>>()),
                       "path=indices"));

  const auto with_own_keys = [](const auto& on, int* keys, short* values) {
    sort_with_zip(on, keys, keys, values);
  };
  EXPECT_TRUE(is_left(compare_with_stock(with_own_keys, numbers(0, 200), noise<short>())));
}

TEST_F(RadixSorts, WaitsOnlyWhereStockWould) {
  if (THRUST_VERSION < 300000) {
    GTEST_SKIP() << "this release's par_nosync waits in cudaFree";
  }
  const device_range<int> keys(numbers(0, 200));
  const device_range<blob<32, 4>> values(noise<blob<32, 4>>());
  const device_buffer late(sizeof(int));
  for (const bool is_warm : {false, true}) {  // Loading a kernel may wait for the GPU.
    start_slow_kernel(nullptr, late.at<int>(0), 1, 1);
    EXPECT_TRUE(is_left(trace_of([&] { sort_keys(thrust::cuda::par_nosync, keys.first); })));
    EXPECT_TRUE(mentions(trace_of([&] { sort_pairs(thrust::cuda::par_nosync, keys.first, values.first); }),
                         "path=indices"));
    EXPECT_TRUE(!is_warm || cudaStreamQuery(nullptr) == cudaErrorNotReady);
    require(cudaStreamSynchronize(nullptr));
  }
}

TEST_F(RadixSorts, AreSurveyedInAScopeToo) {
  const thrust_ext::nosync_scope scope;
  EXPECT_TRUE(mentions(compare_with_stock(sort_keys, numbers(0, 99)), "path=radix"));
}

TEST_F(RadixSorts, FollowTheirStream) {
  const test_stream stream;
  const device_range<int> keys(noise<int>());
  const device_range<int> values(noise<int>());
  sort_pairs(thrust::cuda::par.on(stream), keys.first, values.first);
  start_slow_kernel(stream, keys.first, 1, std::numeric_limits<int>::max());
  EXPECT_TRUE(mentions(trace_of([&] { sort_pairs(thrust::cuda::par.on(stream), keys.first, values.first); }),
                       "path=radix"));
  EXPECT_EQ(read_elements(keys.last - 1, 1)[0], std::numeric_limits<int>::max());
}

struct counting_allocator {
  using value_type = char;
  size_t bytes = 0;

  char* allocate(size_t wanted) {
    bytes += wanted;
    char* memory = nullptr;
    require(cudaMalloc(&memory, wanted));
    return memory;
  }
  static void deallocate(char* memory, size_t /*bytes*/) { require(cudaFree(memory)); }
};

TEST_F(RadixSorts, TakeNoMoreThanStockFromAnAllocator) {
  const device_range<int> major(numbers(0, 9));
  const device_range<int> minor(numbers(0, 9));
  const device_range<int> narrow(noise<int>());
  const device_range<blob<32, 4>> wide(noise<blob<32, 4>>());
  counting_allocator own;
  counting_allocator stocks;
  EXPECT_TRUE(
      is_left(trace_of([&] { sort_zips(thrust::device(own), major.first, minor.first, narrow.first); })));
  own.bytes = 0;
  EXPECT_TRUE(
      mentions(trace_of([&] { sort_pairs(thrust::device(own), major.first, wide.first); }), "path=indices"));
  sort_pairs(thrust_ext::stock(thrust::device(stocks)), major.first, wide.first);
  EXPECT_LE(own.bytes, stocks.bytes);
}

TEST_F(RadixSorts, LeaveAZipToStockOnAFullDevice) {
  constexpr size_t count = 50'000'000;
  thrust::device_vector<int> major(count, 1);
  thrust::device_vector<int> minor(count, 2);
  thrust::device_vector<int> values(count, 3);
  major[0] = 2;
  size_t free_bytes = 0;
  size_t all_bytes = 0;
  require(cudaMemGetInfo(&free_bytes, &all_bytes));
  const auto rest =
      allocate_on_device(free_bytes - 16 * count);  // Stock needs 12 bytes a row, and we need 20.
  const auto keys = thrust::make_zip_iterator(major.data().get(), minor.data().get());
  EXPECT_TRUE(is_left(trace_of(
      [&] { thrust::stable_sort_by_key(thrust::device, keys, keys + count, values.data().get()); })));
  EXPECT_EQ(major.back(), 2);
}

struct own_policy : thrust::cuda::execution_policy<own_policy> {
  int sorts = 0;
};

template <class Keys>
void sort(own_policy& policy, Keys /*first*/, Keys /*last*/) {
  ++policy.sorts;
}

TEST_F(RadixSorts, LeaveTheProgramsOwnOverload) {
  const device_range<int> keys(numbers(0, 9));
  own_policy policy;
  thrust::sort(policy, keys.first, keys.last);
  EXPECT_EQ(policy.sorts, 1);
}

}  // namespace
}  // namespace radix_sorts
