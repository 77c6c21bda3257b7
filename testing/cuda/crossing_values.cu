// Calls that return a count or a value wait once, and give what stock gives.
#include <testing/support/counted_calls.h>
#include <testing/support/scratch.h>
#include <testing/support/streams.h>
#include <thrust/copy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/set_operations.h>
#include <thrust/unique.h>
#include <thrust_ext/nosync.h>

#include <thread>

namespace one_wait {

struct is_odd {
  HOST_DEVICE bool operator()(int x) const { return x % 2 != 0; }
};

struct point {
  int x, y;
  HOST_DEVICE bool operator<(const point& other) const { return x % 1000 < other.x % 1000; }
};

// A pool of the program's, which checks that the stream is idle whenever it gets a buffer back.
struct arena {
  using value_type = char;

  cudaStream_t stream;
  device_buffer memory{32 * mib};
  size_t lent = 0;
  size_t buffers = 0;

  char* allocate(std::ptrdiff_t bytes) {
    return ++buffers,
           memory.at<char>(std::exchange(lent, lent + static_cast<size_t>(bytes) / 256 * 256 + 256));
  }
  void deallocate(char* /*buffer*/, size_t bytes) {
    EXPECT_EQ(cudaStreamQuery(stream), cudaSuccess);
    lent -= bytes / 256 * 256 + 256;
  }
};

// Two rising ranges with repeats, and room for two outputs of twice their length.
struct scene {
  explicit scene(int count)
      : n(count), all(contents(count)), a(all.first), b(a + n), out(b + n), more(out + 2 * n) {}

  static std::vector<int> contents(int count) {
    std::mt19937 random(36);
    std::vector<int> values(6 * static_cast<size_t>(count));
    for (size_t i = 0; i != values.size() / 3; ++i) {
      values[i] = (i % (values.size() / 6) == 0 ? 0 : values[i - 1]) + static_cast<int>(random() % 3);
    }
    return values;
  }

  int n;
  device_range<int> all;
  int *a, *b, *out, *more;
};

// `call(policy, scene)` returns a pointer into the scene.
template <class Call>
void expect_one_wait(const char* name, Call call, int waits = 1) {
  SCOPED_TRACE(name);
  const test_stream stream;
  arena pool{stream};
  for (const int count : {2, 100'003}) {
    const scene stocks(count);
    const std::ptrdiff_t expected = call(stock_device(), stocks) - stocks.a;
    const auto expect_as_stock = [&](const auto& policy, int most_frees) {
      const scene ours(count);
      earn_held_memory();
      counted.reset();
      const std::string trace = trace_of([&] { EXPECT_EQ(call(policy, ours) - ours.a, expected); });
      if (!held::is_under_sanitizer()) {
        EXPECT_TRUE(mentions(trace, "path=one_wait"));
        EXPECT_EQ(counted.stream_waits, count == 2 ? 1 : waits);
        EXPECT_LE(counted.frees, most_frees);
      }
      EXPECT_TRUE(same_bytes(ours.all.buffer.read(), stocks.all.buffer.read()));
    };
    expect_as_stock(thrust::device, mentions(name, "partition(") ? 2 : 1);  // In place, it has two buffers.
    expect_as_stock(thrust::cuda::par(pool).on(stream), 0);
  }
  EXPECT_GE(pool.buffers, 2U);
}

#define EXPECT_ONE_WAIT(...) \
  expect_one_wait(#__VA_ARGS__, [](const auto& on, const scene& s) { return thrust::__VA_ARGS__; })

using OneWait = OnDevice;

TEST_F(OneWait, ServesCompactions) {
  EXPECT_ONE_WAIT(copy_if(on, s.a, s.b, s.out, is_odd{}));
  EXPECT_ONE_WAIT(copy_if(on, s.a, s.b, s.b, s.out, is_odd{}));
  EXPECT_ONE_WAIT(remove(on, s.a, s.b, 1));
  EXPECT_ONE_WAIT(remove_if(on, s.a, s.b, is_odd{}));
  EXPECT_ONE_WAIT(remove_copy(on, s.a, s.b, s.out, 1));
  EXPECT_ONE_WAIT(unique(on, s.a, s.b));
  EXPECT_ONE_WAIT(unique_copy(on, s.a, s.b, s.out));
  EXPECT_ONE_WAIT(unique_by_key(on, s.a, s.b, s.b).second);
  EXPECT_ONE_WAIT(partition(on, s.a, s.b, is_odd{}));
  // Stock needs the count before it can put the rejected elements in order, if there are several.
  expect_one_wait(
      "stable_partition()",
      [](const auto& on, const scene& s) { return thrust::stable_partition(on, s.a, s.b, is_odd{}); }, 2);
  EXPECT_ONE_WAIT(partition_copy(on, s.a, s.b, s.out, s.more, is_odd{}).second);
}

TEST_F(OneWait, ServesGroupsSetsAndExtremesOfStructs) {
  EXPECT_ONE_WAIT(reduce_by_key(on, s.a, s.b, s.b, s.out, s.more).second);
  EXPECT_ONE_WAIT(set_union(on, s.a, s.b, s.b, s.out, s.out));
  EXPECT_ONE_WAIT(set_intersection_by_key(on, s.a, s.b, s.b, s.out, s.b, s.out, s.more).second);
  expect_one_wait("max_element", [](const auto& on, const scene& s) {
    return &thrust::max_element(on, reinterpret_cast<point*>(s.a), reinterpret_cast<point*>(s.out))->x;
  });
  expect_one_wait("minmax_element", [](const auto& on, const scene& s) {
    return &thrust::minmax_element(on, reinterpret_cast<point*>(s.a), reinterpret_cast<point*>(s.out))
                .second->x;
  });
}

TEST_F(OneWait, WaitsForEveryStreamOnlyWhereStockDoes) {
  const test_stream own;
  const test_stream other;
  arena pool{own};
  const scene s(1000);
  const auto outlasts_other = [&](const auto& on) {
    return outlasts_kernel([&] { thrust::copy_if(on, s.a, s.b, s.out, is_odd{}); }, other);
  };
  earn_held_memory();
  EXPECT_TRUE(outlasts_other(thrust::device));
  EXPECT_FALSE(outlasts_other(thrust::cuda::par(pool).on(own)));
  const thrust_ext::nosync_scope scope;
  EXPECT_FALSE(outlasts_other(thrust::device));
}

TEST_F(OneWait, FollowsItsStream) {
  const test_stream stream;
  const scene s(1000);
  earn_held_memory();
  for (const int value : {1, 2, 3}) {
    start_slow_kernel(stream, s.a, 1000, value);
    EXPECT_EQ(thrust::copy_if(thrust::cuda::par_nosync.on(stream), s.a, s.b, s.out, is_odd{}) - s.out,
              value % 2 * 1000);
  }
}

TEST_F(OneWait, GivesEachOfManyThreadsItsOwnCount) {
  std::vector<std::thread> callers(8);
  for (size_t i = 0; i != callers.size(); ++i) {
    callers[i] = std::thread([count = 5000 + static_cast<int>(i)] {
      const device_range<int> ones(std::vector<int>(2 * static_cast<size_t>(count), 1));
      int* const middle = ones.first + count;
      for (int round = 0; round != 200; ++round) {
        ASSERT_EQ(thrust::copy_if(thrust::device, ones.first, middle, middle, is_odd{}), ones.last);
        ASSERT_EQ(thrust::reduce(thrust::device, ones.first, ones.last), 2 * count);
      }
    });
  }
  std::for_each(callers.begin(), callers.end(), std::mem_fn(&std::thread::join));
}

template <class Derived>
struct has_own_remove : thrust::cuda::execution_policy<Derived> {};
struct overloading : has_own_remove<overloading> {};

template <class Derived, class Iterator, class Predicate>
Iterator remove_if(has_own_remove<Derived>& /*policy*/, Iterator first, Iterator /*last*/,
                   Predicate /*predicate*/) {
  return first + 3;
}

struct waits_itself : thrust::cuda::execution_policy<waits_itself> {
  int* waits;
};

cudaError_t synchronize_stream(waits_itself& policy) {
  return ++*policy.waits, cudaStreamSynchronize(nullptr);
}

TEST_F(OneWait, LeavesTheProgramsOverloadsAndItsWayToWait) {
  const scene s(1000);
  earn_held_memory();
  int waits = 0;
  EXPECT_EQ(trace_of([&] {
              EXPECT_EQ(thrust::remove_if(overloading{}, s.a, s.b, is_odd{}), s.a + 3);
              thrust::remove_if(waits_itself{{}, &waits}, s.a, s.b, is_odd{});
            }),
            "");
  EXPECT_EQ(waits, 1);
}

TEST_F(OneWait, FoldsAndShortSumsOfIntegersAreOneLaunch) {
  std::mt19937 random(36);
  std::vector<int> values(300'001);
  std::generate(values.begin(), values.end(), [&] { return static_cast<int>(random()); });
  const device_range<int> range(values, 1);
  const auto stock = stock_device();
  const int sum = thrust::reduce(stock, range.first, range.last, -5);
  const long wide_sum = thrust::reduce(stock, range.first, range.last, -5L);
  earn_held_memory();
  for (const size_t place : {size_t{200'000}, size_t{5}, size_t{300'000}}) {
    counted.reset();
    EXPECT_TRUE(mentions(
        trace_of([&] { EXPECT_EQ(thrust::reduce(thrust::device, range.first, range.last, -5), sum); }),
        "path=fold"));
    EXPECT_EQ(thrust::reduce(thrust::device, range.first, range.last, -5L), wide_sum);
    EXPECT_EQ(thrust::find(thrust::device, range.first, range.last, values[place]), range.first + place);
    EXPECT_TRUE(held::is_under_sanitizer() ||
                (counted.copies == 0 && counted.memsets <= (place == 200'000 ? 1 : 0)));
  }
}

using OneWaitInAProcess = InAProcess;

TEST_F(OneWaitInAProcess, ThrowsAfterAKernelHasFailed) {
  expect_success([] {
    const scene s(1000);
    const auto select = [&] { thrust::copy_if(thrust::device, s.a, s.b, s.out, is_odd{}); };
    earn_held_memory();
    select();
    fail<><<<1, 1>>>();
    return refusal_of<thrust::system_error>(select) != "nothing was thrown";
  });
}

}  // namespace one_wait
