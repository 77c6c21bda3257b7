// What the trace says of calls that are left to stock. This suite is built with THRUST_EXT_EXPLAIN.
#include <testing/support/device.h>
#include <thrust/count.h>
#include <thrust/fill.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

namespace explained {

struct overloads_fill : thrust::host_execution_policy<overloads_fill> {};
template <class Iterator, class Value>
void fill(overloads_fill& /*policy*/, Iterator /*first*/, Iterator /*last*/, const Value& /*value*/) {}

}  // namespace explained

namespace {

using Explanation = OnDevice;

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
  EXPECT_EQ(trace_of([&] { thrust::fill(names.begin(), names.end(), "x"); }), left("fill", "element"));
  EXPECT_EQ(trace_of([&] { thrust::transform(first, last, first, [](int x) { return x + 1; }); }),
            left("transform", "functor"));
  EXPECT_EQ(trace_of([&] { thrust::fill(explained::overloads_fill{}, first, last, 4); }),
            left("fill", "overload"));
  EXPECT_EQ(values, std::vector<int>(10'000, 3));
  EXPECT_EQ(names[2], "x");
}

TEST(HostExplanation, NamesWhatOnlyTheRunCanShow) {
  int values[10'000] = {};
  EXPECT_EQ(trace_of([&] { thrust::fill_n(thrust::seq, values, 3, 1); }), left("fill_n", "size"));
  EXPECT_EQ(trace_of([&] { thrust::sequence(thrust::seq, values, values + 3); }), left("tabulate", "size"));
  EXPECT_EQ(
      trace_of([&] { thrust::transform(values + 1, values + 10'000, values, ::cuda::std::negate<int>{}); }),
      left("transform", "iterator"));
  EXPECT_EQ(values[1], -2);
}

TEST(HostExplanation, NamesFoldsThatAreLeft) {
  const std::vector<int> ones(10'000, 1);
  const auto first = ones.begin();
  EXPECT_EQ(trace_of([&] { EXPECT_EQ(thrust::reduce(first, ones.end()), 10'000); }),
            left("reduce", "policy"));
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

TEST_F(Explanation, NamesLargeElementsOnTheDevice) {
  using large = blob<200, 1>;
  const device_buffer buffer(sizeof(large));
  large* const first = buffer.at<large>(0);
  EXPECT_EQ(
      trace_of([&] { thrust::transform(thrust::device, first, first + 1, first, thrust::placeholders::_1); }),
      left("transform", "element"));
}

}  // namespace
