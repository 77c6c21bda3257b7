// What a program may lean on besides the order of its calls: its arena, its stack and the switches.
#include <pthread.h>
#include <testing/support/threads.h>
#include <thrust/copy.h>
#include <thrust/extrema.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/merge.h>
#include <thrust/pair.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <limits>
#include <numeric>
#include <thread>

namespace arenas {

// It aligns each buffer for its type and no further, and never reuses one.
struct arena {
  std::vector<byte> bytes = std::vector<byte>(size_t{32} << 20U);
  size_t used = 0;
  std::mutex mutex;
};

struct policy : thrust::device_execution_policy<policy> {
  arena* memory = nullptr;
};

template <class T>
thrust::pair<T*, std::ptrdiff_t> get_temporary_buffer(policy& on, std::ptrdiff_t count) {
  const std::lock_guard<std::mutex> lock(on.memory->mutex);
  const size_t start = thrust_ext::detail::round_up(on.memory->used, alignof(T));
  on.memory->used = start + static_cast<size_t>(count) * sizeof(T);
  return {reinterpret_cast<T*>(&on.memory->bytes.at(start)), count};
}

template <class Pointer>
void return_temporary_buffer(policy& /*on*/, Pointer /*buffer*/, std::ptrdiff_t /*count*/) {}

}  // namespace arenas

namespace conditions {

using thrust::placeholders::_1;
namespace process = thrust_ext::detail::process;

constexpr size_t long_count = shared_size + 1001;

// One call of each family, with known operators. `ints` has three ranges.
template <class Policy>
std::vector<std::function<void()>> known_calls(const Policy& on, std::vector<int>& ints) {
  const long n = static_cast<long>(ints.size() / 3);
  int* const a = ints.data();
  int* const b = a + n;
  int* const out = b + n;
  const thrust::counting_iterator<int> zero(0);
  return {[=] { thrust::copy_if(on, a, b, out, _1 & 1); },
          [=] { thrust::remove_if(on, a, b, _1 & 1); },
          [=] { thrust::unique(on, a, b); },
          [=] { thrust::sort(on, a, b); },
          [=] { thrust::sort_by_key(on, b, out, a); },
          [=] { thrust::inclusive_scan(on, a, b, out, std::bit_xor<>()); },
          [=] { thrust::inclusive_scan_by_key(on, a, b, b, out, std::equal_to<>(), std::bit_xor<>()); },
          [=] { *out = thrust::reduce(on, a, b, 0, std::bit_xor<>()); },
          [=] { thrust::merge(on, zero, zero + n / 2, zero, zero + n / 2, out); }};
}

std::vector<int> three_ranges(size_t count) {
  std::mt19937 random(1);
  return random_numbers<int>(3 * count, random);
}

// It keeps its place, which the calls know.
void renew(std::vector<int>& ints) {
  std::copy_n(three_ranges(ints.size() / 3).begin(), ints.size(), ints.begin());
}

TEST(KnownOperators, NeedNoSwitch) {
  std::vector<int> ints = three_ranges(long_count);
  with_threads(4, [&] {
    size_t taken_calls = 0;
    const auto calls = known_calls(thrust::device, ints);
    for (const auto& call : calls) {
      taken_calls += mentions(trace_of(call), device_system) ? 1U : 0U;
    }
    // One thread takes only the two sorts, and TBB leaves the merge.
    EXPECT_EQ(taken_calls, device_is_sequential ? 2U : calls.size() - (THRUST_EXT_HAS_TBB ? 1U : 0U));
  });
}

TEST(Arenas, NeedNoMoreRoomThanOnStock) {
  for (const size_t count : {size_t{700}, long_count}) {
    std::vector<int> ints = three_ranges(count);
    arenas::arena memory;
    const auto used_by = [&](const std::function<void()>& call, unsigned switches) {
      const with_switches set(switches);
      memory.used = 0;
      renew(ints);
      with_threads(4, call);
      return memory.used;
    };
    for (const auto& call : known_calls(arenas::policy{{}, &memory}, ints)) {
      EXPECT_LE(used_by(call, 0), used_by(call, process::disables)) << count;
    }
  }
}

struct alignas(16) aligned_value {
  float parts[4];
};

TEST(Arenas, AreAskedForTheAlignmentOfTheElements) {
  std::mt19937 random(2);
  std::vector<int> keys = random_numbers<int>(long_count, random);
  std::vector<aligned_value> values(long_count);
  arenas::arena memory;
  memory.used = 4;
  with_threads(4, [&] {
    EXPECT_TRUE(mentions(trace_of([&] {
                           thrust::sort_by_key(arenas::policy{{}, &memory}, keys.begin(), keys.end(),
                                               values.begin());
                         }),
                         "path=radix"));
  });
  EXPECT_EQ(memory.used % alignof(aligned_value), 0U);
  EXPECT_TRUE(std::is_sorted(keys.begin(), keys.end()));
}

// How much of a new thread's stack `call` writes.
size_t stack_bytes_of(std::function<void()> call) {
  byte_vector stack(size_t{4} << 20U, guard_byte);
  pthread_attr_t attributes;
  pthread_t thread{};
  const auto run = [](void* work) -> void* {
    with_threads(4, *static_cast<std::function<void()>*>(work));
    return nullptr;
  };
  EXPECT_TRUE(pthread_attr_init(&attributes) == 0 &&
              pthread_attr_setstack(&attributes, stack.data(), stack.size()) == 0 &&
              pthread_create(&thread, &attributes, run, &call) == 0 && pthread_join(thread, nullptr) == 0 &&
              pthread_attr_destroy(&attributes) == 0);
  return static_cast<size_t>(
      stack.end() - std::find_if(stack.begin(), stack.end(), [](byte each) { return each != guard_byte; }));
}

TEST(Stacks, NeedLittleMoreRoomThanOnStock) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer changes each frame";
#endif
  for (const size_t count : {size_t{10}, long_count}) {
    std::vector<int> ints = three_ranges(count);
    int number = 0;
    for (const auto& call : known_calls(thrust::device, ints)) {
      const auto bytes_with = [&](unsigned switches) {
        const with_switches set(switches);
        renew(ints);
        return stack_bytes_of(call);
      };
      EXPECT_LE(bytes_with(0), bytes_with(process::disables) + 12 * 1024)
          << count << " elements, call " << number;
      ++number;
    }
  }
}

// Neighbouring values share a word, and stock's threads happen to part them between words.
TEST(PackedValues, FollowTheirKeys) {
  for (const int least_key : {0, -1000}) {
    std::mt19937 random(3);
    std::vector<int> keys(size_t{1} << 18U);
    std::vector<bool> are_odd(keys.size());
    for (size_t i = 0; i != keys.size(); ++i) {
      keys[i] = least_key + static_cast<int>(random() % 100'000);
      are_odd[i] = keys[i] % 2 != 0;
    }
    // On TBB stock's own merges race on such values, so there only the sort that we mend is checked.
    const bool is_mended = least_key < 0 && thrust_ext::detail::stock_missorts_ints;
    with_threads(THRUST_EXT_HAS_TBB && !is_mended ? 1 : 4,
                 [&] { thrust::sort_by_key(thrust::device, keys.begin(), keys.end(), are_odd.begin()); });
    EXPECT_TRUE(std::is_sorted(keys.begin(), keys.end()));
    EXPECT_TRUE(std::equal(keys.begin(), keys.end(), are_odd.begin(),
                           [](int key, bool is_odd) { return (key % 2 != 0) == is_odd; }));
  }
}

TEST(Comparators, ThatHoldForEqualKeysGiveStocksOrder) {
  std::mt19937 random(4);
  std::vector<int> ours = random_numbers<int>(long_count, random);
  std::vector<int> stock = ours;
  const auto is_at_most = [](int a, int b) { return a % 1000 <= b % 1000; };
  with_threads(4, [&] {
    const std::string trace =
        trace_of([&] { thrust::sort(thrust::device, ours.begin(), ours.end(), is_at_most); });
    EXPECT_EQ(mentions(trace, "path=merges"), !device_is_sequential);
  });
  const with_switches off(process::disables);
  with_threads(THRUST_EXT_HAS_TBB ? 1 : 4,
               [&] { thrust::sort(thrust::device, stock.begin(), stock.end(), is_at_most); });
  EXPECT_TRUE(ours == stock);
}

TEST(Report, SuggestsThePureSwitchWhereItWouldPay) {
  std::vector<int> ints = three_ranges(long_count);
  const auto report_of_scan = [&](size_t count, unsigned switches) {
    const with_switches set(process::reports | switches);
    with_threads(4, [&] {
      thrust::inclusive_scan_by_key(
          thrust::device, ints.data(), ints.data() + count, ints.data() + count, ints.data() + 2 * count,
          [](int a, int b) { return a == b; }, std::bit_xor<>());
    });
    const std::string report = trace_of(process::print_report);
    std::free(std::exchange(process::report, {}).rows);
    return report;
  };
  if (device_is_sequential) {
    GTEST_SKIP() << "these calls are left to stock";
  }
  EXPECT_TRUE(mentions(report_of_scan(long_count, 0), "THRUST_EXT_PURE=1"));
  EXPECT_FALSE(mentions(report_of_scan(100, 0), "THRUST_EXT_PURE"));
  EXPECT_FALSE(mentions(report_of_scan(long_count, process::pure), "THRUST_EXT_PURE"));
}

TEST(Switches, TakeTheSpellingsThatPeopleType) {
  const auto read = [](const char* value) {
    setenv("THRUST_EXT_TESTED", value, 1);
    return process::read_switch("THRUST_EXT_TESTED", 64) != 0;
  };
  const std::string messages = trace_of([&] {
    for (const char* const yes : {"1", "true", "TRUE", "Yes", "y", "ON", " on\r", "\"1\""}) {
      EXPECT_TRUE(read(yes)) << yes;
    }
    for (const char* const no : {"", " ", "0", "False", "no", "N", "OFF", "maybe", "11", "o", "yes|"}) {
      EXPECT_FALSE(read(no)) << no;
    }
  });
  EXPECT_TRUE(mentions(messages, "ignoring THRUST_EXT_TESTED=\"maybe\""));
  EXPECT_EQ(std::count(messages.begin(), messages.end(), '\n'), 1);
}

}  // namespace conditions
