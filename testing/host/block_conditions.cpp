// The algorithms on blocks when something goes wrong, or the threads are not what the program asked for.
#include <testing/support/threads.h>
#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>

#include <deque>
#include <numeric>

#if THRUST_EXT_HAS_TBB
#include <tbb/task_group.h>
#endif

namespace blocks {

struct overloads_copy_if : thrust::device_execution_policy<overloads_copy_if> {};
template <class Input, class Stencil, class Output, class Predicate>
Output copy_if(overloads_copy_if& /*policy*/, Input /*first*/, Input /*last*/, Stencil /*stencil*/,
               Output output, Predicate /*predicate*/) {
  return output + 3;
}

}  // namespace blocks

namespace {

struct is_even {
  bool operator()(long x) const { return x % 2 == 0; }
};

std::vector<int> counted(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

// Ours, and with a deque stock's own algorithms, which it builds on scans.
void expect_right_scans_and_compactions() {
  const auto has_no_rest = thrust::placeholders::_1 % 2 == 0;
  const size_t n = 200'000;
  const std::vector<int> ones(n, 1);
  const std::vector<int> in = counted(n + 1);
  std::vector<int> out(n);
  thrust::inclusive_scan(thrust::device, ones.data(), ones.data() + n, out.data());
  EXPECT_TRUE(std::equal(out.begin(), out.end(), in.begin() + 1));
  EXPECT_EQ(thrust::copy_if(thrust::device, in.data(), in.data() + n, out.data(), has_no_rest) - out.data(),
            n / 2);
  EXPECT_EQ(out[n / 2 - 1], n - 2);
  EXPECT_EQ(
      thrust::copy_if(thrust::device, in.data(), in.data() + 2000, out.data(), has_no_rest) - out.data(),
      1000);
#if THRUST_EXT_HAS_OMP
  std::deque<float> floats(n, 1);
  thrust::inclusive_scan(thrust::device, floats.begin(), floats.end(), floats.begin());
  EXPECT_TRUE(std::equal(floats.begin(), floats.end(), in.begin() + 1,
                         [](float a, int b) { return a == static_cast<float>(b); }));
  const std::deque<int> scattered(in.begin(), in.end() - 1);
  EXPECT_EQ(thrust::copy_if(thrust::device, scattered.begin(), scattered.end(), out.data(), has_no_rest) -
                out.data(),
            n / 2);
#endif
}

#if THRUST_EXT_HAS_OMP
TEST(BlockConditions, ATeamOfOneInsideAParallelRegion) {
  with_threads(4, [] {
#pragma omp parallel num_threads(2)
    expect_right_scans_and_compactions();
  });
}

TEST(BlockConditions, ATeamThatIsShorterThanAskedFor) {
  with_threads(4, [] {
  // A league of one team limits the threads as OMP_THREAD_LIMIT does.
#pragma omp teams num_teams(1) thread_limit(2)
    expect_right_scans_and_compactions();
  });
}

TEST(BlockConditions, APredicateMayReadTheRangeThatIsCompacted) {
  std::vector<int> digits = counted(1'000'000);
  std::transform(digits.begin(), digits.end(), digits.begin(), [](int i) { return (i + 5) % 10; });
  int* const first = digits.data();
  with_threads(4, [&] {
    const int* const end = TAKEN(
        digits.size(),
        thrust::remove_if(thrust::device, first, first + digits.size(), [=](int x) { return x == *first; }));
    EXPECT_EQ(end - first, 900'000);
    EXPECT_EQ(std::count<const int*>(first, end, 5), 0);
  });
}

TEST(BlockConditions, SumsByKeyMayOverwriteTheKeysAndBeDiscarded) {
  const size_t n = 1'000'000;
  std::vector<int> keys = counted(n);
  std::transform(keys.begin(), keys.end(), keys.begin(), [](int i) { return i / 2; });
  const std::vector<int> ones(n, 1);
  std::vector<int> keys_out(n / 2);
  const thrust::discard_iterator<> nowhere;
  with_threads(4, [&] {
    TAKEN(n, thrust::reduce_by_key(thrust::device, keys.data(), keys.data() + n, ones.data(), nowhere,
                                   thrust::make_transform_output_iterator(nowhere, std::negate<int>()))
                 .first);
    thrust::reduce_by_key(thrust::device, keys.data(), keys.data() + n, ones.data(), keys_out.data(),
                          keys.data());
  });
  EXPECT_TRUE(keys_out == counted(n / 2));
}

TEST(BlockConditions, NestedTeams) {
  const int levels = omp_get_max_active_levels();
  omp_set_max_active_levels(2);
  with_threads(3, [] {
#pragma omp parallel num_threads(2)
    expect_right_scans_and_compactions();
  });
  omp_set_max_active_levels(levels);
}
#else
TEST(BlockConditions, ACancelledTaskGetsWholeResults) {
  with_threads(4, [] {
    tbb::task_group group;
    group.run_and_wait([&] {
      group.cancel();
      EXPECT_TRUE(mentions(trace_of(expect_right_scans_and_compactions), "path=blocks"));
    });
  });
}

// With a policy, stock runs these on one thread, so a task may keep its thread's data or a lock across them.
TEST(BlockConditions, InsideAParallelLoopNoOtherTaskStartsMeanwhile) {
  with_threads(4, [] {
    tbb::parallel_for(0, 24, [](int) {
      static thread_local int tasks_under_way = 0;
      EXPECT_EQ(++tasks_under_way, 1);
      expect_right_scans_and_compactions();
      --tasks_under_way;
    });
  });
}

TEST(BlockConditions, ShortLoopsVisitEachElementOnce) {
  with_threads(5, [] {
    std::vector<int> visits(777);
    const auto visit = [](int& count) { ++count; };
    const std::string trace = trace_of([&] {
      for (int call = 0; call < 100; ++call) {
        thrust::for_each(thrust::device, visits.data(), visits.data() + visits.size(), visit);
      }
    });
    EXPECT_TRUE(mentions(trace, "algorithm=for_each"));
    EXPECT_EQ(visits, std::vector<int>(777, 100));
  });
}
#endif

TEST(BlockConditions, AFunctorsExceptionReachesTheCaller) {
  const with_switches pure(thrust_ext::detail::process::pure);
  with_threads(4, [] {
    std::vector<int> in = counted(300'000);
    int* const first = in.data();
    int* const last = first + in.size();
    const auto check = [](int x) { return x == 222'222 ? throw std::domain_error("found") : x; };
    const auto larger = [=](int a, int b) { return std::max(a, check(b)); };
    EXPECT_EQ(
        refusal_of<std::domain_error>([&] { return thrust::remove_if(thrust::device, first, last, check); }),
        "found");
    EXPECT_EQ(refusal_of<std::domain_error>(
                  [&] { return thrust::inclusive_scan(thrust::device, first, last, first, larger); }),
              "found");
    EXPECT_EQ(
        refusal_of<std::domain_error>([&] { return thrust::reduce(thrust::device, first, last, 0, larger); }),
        "found");
  });
}

TEST(BlockConditions, TemporariesComeFromThePolicyAndAreNoLargerThanStocks) {
  const size_t n = 700'000;
  const auto expect_frugal = [&](auto call, bool allocates) {
    std::vector<int> range = counted(n);
    counting_allocator ours;
    counting_allocator stock;
    counting_allocator none{0};
    if (allocates) {
      EXPECT_THROW(call(thrust::device(none), range.data()), std::bad_alloc);
      EXPECT_TRUE(range == counted(n));
    }
    TAKEN(n, call(thrust::device(ours), range.data()));
    call(thrust_ext::stock(thrust::device(stock)), range.data());
    EXPECT_EQ(ours.peak != 0, allocates);
    EXPECT_LE(ours.peak, stock.peak);
    EXPECT_EQ(ours.held, 0U);
  };
  const auto is_odd = thrust::placeholders::_1 & 1;
  with_threads(4, [&] {
    expect_frugal([=](const auto& on, int* range) { return thrust::remove_if(on, range, range + n, is_odd); },
                  true);
    expect_frugal(
        [=](const auto& on, int* range) {
          return thrust::copy_if(on, range, range + n, thrust::make_discard_iterator(), is_odd);
        },
        false);
  });
}

TEST(BlockConditions, AUsersOverloadKeepsItsMeaning) {
  std::vector<int> range = counted(shared_size);
  int* const first = range.data();
  with_threads(4, [&] {
    EXPECT_EQ(
        thrust::remove_copy_if(blocks::overloads_copy_if{}, first, first + range.size(), first, is_even{}),
        first + 3);
  });
}

TEST(BlockConditions, CountsPast32Bits) {
  with_threads(3, [] {
    const long n = (long{1} << 32) + 1000;
    const thrust::counting_iterator<long> zero(0);
    const thrust::discard_iterator<> nowhere;
    EXPECT_EQ(TAKEN(shared_size,
                    thrust::copy_if(thrust::device, zero, zero + n, nowhere, thrust::placeholders::_1 != 5)) -
                  nowhere,
              n - 1);
    const device_buffer buffer(static_cast<size_t>(n));
    byte* const bytes = buffer.at(0);
    set_bytes(bytes, 1, buffer.size());
    EXPECT_EQ(TAKEN(shared_size, thrust::reduce(thrust::device, bytes, bytes + n, 0L)), n);
    long sum = 0;
    TAKEN(shared_size, thrust::reduce_by_key(thrust::device, bytes, bytes + n, zero, nowhere, &sum,
                                             std::equal_to<>(), ::cuda::maximum<long>()));
    EXPECT_EQ(sum, n - 1);
    TAKEN(shared_size, thrust::inclusive_scan(thrust::device, bytes, bytes + n, bytes));
    EXPECT_EQ(bytes[n - 1], static_cast<byte>(n));
  });
}

}  // namespace
