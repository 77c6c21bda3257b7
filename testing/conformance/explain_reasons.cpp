// What the trace says of calls that are left to stock. This suite is built with THRUST_EXT_EXPLAIN.
#include <testing/support/device.h>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/transform.h>
#include <thrust/tuple.h>
#include <thread>

THRUST_NAMESPACE_BEGIN
namespace detail {
struct pretended_inner_functor : ::cuda::std::identity {};
}  // namespace detail
THRUST_NAMESPACE_END

namespace explained {

struct overloads_fill : thrust::host_execution_policy<overloads_fill> {};
template <class Iterator, class Value>
void fill(overloads_fill& /*policy*/, Iterator /*first*/, Iterator /*last*/, const Value& /*value*/) {}

}  // namespace explained

namespace {

using Explanation = OnDevice;
using OneThreadExplanation = WithNarrowVectors;
using OneThreadReport = WithNarrowVectors;

std::string left(const std::string& algorithm, const std::string& reason) {
  return "thrust_ext: algorithm=" + algorithm + " path=stock reason=" + reason + "\n";
}

TEST(HostExplanation, NamesEachLeftCallOnce) {
  std::vector<int> values(10'000);
  const auto first = values.begin();
  const auto last = values.end();
  std::vector<std::string> names(3);
  EXPECT_EQ(trace_of([&] { thrust::fill(thrust_ext::stock(thrust::host), first, last, 1); }),
            left("fill", "policy"));
  EXPECT_EQ(
      trace_of([&] { thrust::fill_n(thrust::make_reverse_iterator(values.data() + 10'000), 10'000, 2); }),
      left("fill_n", "iterator"));
  EXPECT_EQ(trace_of([&] { thrust::fill(names.begin(), names.end(), std::string("x")); }),
            left("fill", THRUST_EXT_HAS_DEVICE_CODE ? "copying" : "element"));
  EXPECT_EQ(trace_of([&] { thrust::transform(first, last, first, [](int x) { return x + 1; }); }),
            left("transform", "functor"));
  EXPECT_EQ(trace_of([&] { thrust::fill(explained::overloads_fill{}, first, last, 4); }),
            left("fill", "overload"));
  EXPECT_EQ(values, std::vector<int>(10'000, 3));
  EXPECT_EQ(names[2], "x");
}

TEST_F(OneThreadExplanation, NamesWhatOnlyTheRunCanShow) {
  int values[10'000] = {};
  EXPECT_EQ(trace_of([&] { thrust::fill_n(thrust::seq, values, 3, 1); }), left("fill_n", "size"));
  EXPECT_EQ(trace_of([&] { thrust::sequence(thrust::seq, values, values + 3); }),
            left("sequence", "as_fast"));
  EXPECT_EQ(
      trace_of([&] { thrust::transform(values + 1, values + 10'000, values, ::cuda::std::negate<int>{}); }),
      left("transform", "overlap"));
  EXPECT_EQ(values[1], -2);
}

TEST(HostExplanation, BlamesAFunctorOnlyIfAnotherWouldBeTaken) {
  std::vector<int> values(10'000, 7);
  const auto first = values.begin();
  const auto last = values.end();
  using thrust::placeholders::_1;
  EXPECT_EQ(trace_of([&] { thrust::transform(first, last, first, 49 / _1); }), left("transform", "as_fast"));
  EXPECT_EQ(trace_of([&] { EXPECT_EQ(thrust::count_if(first, last, 49 / _1 == 7), 10'000); }),
            left("count_if", "as_fast"));
  EXPECT_EQ(
      trace_of([&] { thrust::transform(first, last, first, thrust::detail::pretended_inner_functor{}); }),
      left("transform", "inner"));
}

TEST(HostExplanation, NamesFoldsThatAreLeft) {
  const std::vector<int> ones(10'000, 1);
  const auto first = ones.begin();
  EXPECT_EQ(trace_of([&] { EXPECT_EQ(thrust::reduce(first, ones.end()), 10'000); }),
            left("reduce", "algorithm"));
  EXPECT_EQ(trace_of([&] { EXPECT_EQ(thrust::count(first, first + 3, 1), 3); }), left("count", "size"));
  EXPECT_EQ(trace_of([&] { EXPECT_EQ(thrust::count_if(first, ones.end(), [](int x) { return x < 0; }), 0); }),
            left("count_if", "functor"));
}

TEST(HostExplanation, IsSilentWithoutTheTrace) {
  int values[3] = {};
  testing::internal::CaptureStderr();
  thrust::fill_n(thrust::seq, values, 3, 1);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Explanation, AddsNothingToACallThatIsTaken) {
  const device_buffer buffer(40'000);
  const std::string trace = trace_of([&] { thrust::fill_n(thrust::device, buffer.at<int>(0), 10'000, 1); });
  EXPECT_TRUE(mentions(trace, device_system));
  EXPECT_EQ(std::count(trace.begin(), trace.end(), '\n'), 1);
}

// The benchmark does not time these calls, so this shows that they are stock's, and why.
TEST_F(Explanation, NamesTheKindsOfCallThatAreNeverTaken) {
  constexpr std::ptrdiff_t n = 20'000;
  const device_buffer zeros(byte_vector(3 * n * sizeof(int), 0));
  int* const a = zeros.at<int>(0);
  int* const out = a + n;
  const auto on = thrust::device;
  const char text[] = "ab";
  const auto both = thrust::make_zip_iterator(out, out + n);
  const std::string whole_algorithms = trace_of([&] {
    thrust::gather(on, a, a + n, a, out);
    thrust::replace(on, a, a + n, 1, 2);
    thrust::reverse(on, a, a + n);
    thrust::lower_bound(on, a, a + n, a, a + n, out);
    thrust::set_union(on, a, a + n, a, a + n, out);
  });
  EXPECT_EQ(whole_algorithms, left("gather", "algorithm") + left("replace", "algorithm") +
                                  left("reverse", "algorithm") + left("lower_bound", "algorithm") +
                                  left("set_union", "algorithm"));
  EXPECT_EQ(trace_of([&] { thrust::fill_n(on, both, n, thrust::make_tuple(0, 0)); }),
            left("fill_n", "iterator"));
  EXPECT_EQ(trace_of([&] { thrust::find(thrust::seq, &text[0], &text[2], 'b'); }), left("find", "algorithm"));
}

struct ignore {
  HOST_DEVICE void operator()(int /*x*/) const {}
};

// Stock builds scatter on transform, and on TBB each task of a for_each is a sequential for_each_n.
TEST_F(Explanation, LeavesOutThrustsInnerCalls) {
  const device_buffer zeros(byte_vector(400'000, 0));
  int* const first = zeros.at<int>(0);
  EXPECT_EQ(trace_of([&] { thrust::scatter(thrust::device, first, first + 1, first + 1, first + 2); }),
            left("scatter", "algorithm"));
  const std::string trace = trace_of([&] {
    for (int call = 0; call < 50; ++call) {
      thrust::for_each(thrust_ext::stock(thrust::device), first, first + 100'000, ignore{});
    }
  });
  EXPECT_EQ(std::count(trace.begin(), trace.end(), '\n'), 50);
}

std::string report_of(const std::function<void()>& calls) {
  namespace process = thrust_ext::detail::process;
  const process::report_data before = std::exchange(process::report, {});
  process::report.covers_every_call = true;
  process::switches ^= process::reports;
  calls();
  process::switches ^= process::reports;
  testing::internal::CaptureStderr();
  process::print_report();
  while (process::report.rows != nullptr) {
    std::free(std::exchange(process::report.rows, process::report.rows->next));
  }
  process::report = before;
  return testing::internal::GetCapturedStderr();
}

TEST_F(OneThreadReport, CountsTheCallsOfManyThreadsAndPutsTheSlowestFirst) {
  const std::string report = report_of([] {
    std::vector<std::thread> threads(8);
    for (std::thread& thread : threads) {
      thread = std::thread([] {
        std::vector<int> values(1000);
        for (int call = 0; call < 1000; ++call) {
          thrust::fill_n(thrust::seq, values.data(), call % 4 == 0 ? 1000 : 0, call);
        }
      });
    }
    std::for_each(threads.begin(), threads.end(), std::mem_fn(&std::thread::join));
    thrust::for_each_n(thrust::host, "x", 1,
                       [](char /*x*/) { std::this_thread::sleep_for(std::chrono::milliseconds(500)); });
  });
  EXPECT_TRUE(mentions(report, "thrust_ext saw 8001 calls, and took 2000.\n"));
  EXPECT_TRUE(mentions(report, "fill_n                     seq         8000      2000         8.0 "));
  EXPECT_TRUE(mentions(report, "  size\n"));
  EXPECT_TRUE(mentions(report, "size: the range is too short"));
  EXPECT_LT(report.find("for_each_n"), report.find("fill_n"));
}

TEST(HostReport, NamesTheReasonThatTookTheMostTime) {
  namespace ours = thrust_ext::detail;
  const std::string report = report_of([] {
    for (int call = 0; call < 5; ++call) {
      const ours::watch quick(ours::host::system{}, "copy_if", 0, ours::reason::size);
    }
    const ours::watch slow(ours::host::system{}, "copy_if", 0, ours::reason::order);
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
  });
  EXPECT_TRUE(mentions(report, "  order\n"));
}

TEST(HostReport, FitsOneScreen) {
  namespace ours = thrust_ext::detail;
  const std::string report = report_of([] {
    for (int row = 0; row < 100; ++row) {
      const std::string name = std::to_string(row);
      const ours::watch call(ours::host::system{}, name.c_str(), 0, ours::reason::size);
    }
  });
  EXPECT_TRUE(mentions(report, "was active, and took none of 100 calls"));
  EXPECT_TRUE(mentions(report, "the rest                                 88 "));
  EXPECT_LE(std::count(report.begin(), report.end(), '\n'), 24);
}

TEST_F(Explanation, NamesLargeElementsOnTheDevice) {
  using large = blob<200, 1>;
  const device_buffer buffer(sizeof(large));
  large* const first = buffer.at<large>(0);
  EXPECT_EQ(
      trace_of([&] { thrust::transform(thrust::device, first, first + 1, first, thrust::placeholders::_1); }),
      left("transform", "as_fast"));
}

// Like Thrust, it has a function for users, which finds the one that does the work by the policy's type.
namespace library {
struct array {
  size_t size;
  size_t operator*() const { return size; }
  array& operator++() { return *this; }
};

namespace generic {
template <class Policy>
size_t fill(thrust::execution_policy<Policy>& /*policy*/, const array& all, double /*value*/) {
  return all.size;
}
}  // namespace generic

template <class Policy>
size_t fill(const thrust::detail::execution_policy_base<Policy>& policy, const array& all, double value) {
  using generic::fill;
  return fill(thrust::detail::derived_cast(thrust::detail::strip_const(policy)), all, value);
}
}  // namespace library

TEST(ExplainedProgram, KeepsAFunctionThatOnlySharesANameWithThrusts) {
  EXPECT_EQ(library::fill(thrust::device, {3}, 0.5), 3U);
}

}  // namespace
