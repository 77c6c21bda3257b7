// Which searches, counts and extremes come to thrust_ext, and which keep the meaning that the program gave
// them.
#include <testing/support/ranges.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/logical.h>
#include <thrust/mismatch.h>
#include <thrust/sort.h>
#include <thrust_ext/execution_policy.h>

#include <cuda/functional>

namespace folding {

inline int own_calls = 0;

struct overloads_find_if : thrust::device_execution_policy<overloads_find_if> {};
template <class Iterator, class Op>
Iterator find_if(overloads_find_if /*policy*/, Iterator first, Iterator /*last*/, Op /*op*/) {
  ++own_calls;
  return first;
}

// Stock's parallel host systems build every fold on this.
template <class Derived>
struct overloads_reduce : thrust::device_execution_policy<Derived> {};
template <class Derived, class Iterator, class T, class Op>
T reduce(overloads_reduce<Derived>& /*policy*/, Iterator /*first*/, Iterator /*last*/, T init, Op /*op*/) {
  ++own_calls;
  return init;
}
struct inherits_reduce : overloads_reduce<inherits_reduce> {};

}  // namespace folding

namespace {

using FoldRouting = OnDevice;

template <class Call>
void expect_folded(const std::string& algorithm, Call call) {
  const std::string trace = trace_of(call);
  EXPECT_TRUE(mentions(trace, "thrust_ext: algorithm=" + algorithm + " " + device_system));
  EXPECT_TRUE(mentions(trace, "path=fold"));
  EXPECT_EQ(std::count(trace.begin(), trace.end(), '\n'), 1);
}

template <class... Policy>
void expect_every_fold_taken(const Policy&... policy) {
  using thrust::placeholders::_1;
  const thrust::device_vector<int> ones(5000, 1);
  const auto first = ones.begin();
  const auto last = ones.end();
  const ::cuda::std::less<> less;
  expect_folded("count", [&] { EXPECT_EQ(thrust::count(policy..., first, last, 1), 5000); });
  expect_folded("count_if", [&] { EXPECT_EQ(thrust::count_if(policy..., first, last, _1 > 1), 0); });
  expect_folded("min_element", [&] { EXPECT_TRUE(thrust::min_element(policy..., first, last) == first); });
  expect_folded("max_element",
                [&] { EXPECT_TRUE(thrust::max_element(policy..., first, last, less) == first); });
  expect_folded("minmax_element",
                [&] { EXPECT_TRUE(thrust::minmax_element(policy..., first, last).second == first); });
  if (device_is_sequential) {
    EXPECT_EQ(trace_of([&] { EXPECT_TRUE(thrust::find(policy..., first, last, 2) == last); }), "");
    return;
  }
  expect_folded("find", [&] { EXPECT_TRUE(thrust::find(policy..., first, last, 2) == last); });
  expect_folded("any_of", [&] { EXPECT_FALSE(thrust::any_of(policy..., first, last, _1 > 1)); });
  expect_folded("find_if_not",
                [&] { EXPECT_TRUE(thrust::find_if_not(policy..., first, last, _1 > 0) == last); });
  expect_folded("all_of", [&] { EXPECT_TRUE(thrust::all_of(policy..., first, last, _1 > 0)); });
  expect_folded("equal", [&] { EXPECT_TRUE(thrust::equal(policy..., first, last, first)); });
  expect_folded("mismatch",
                [&] { EXPECT_TRUE(thrust::mismatch(policy..., first, last, first).first == last); });
  expect_folded("is_sorted", [&] { EXPECT_TRUE(thrust::is_sorted(policy..., first, last)); });
}

TEST_F(FoldRouting, WithoutAPolicyAndWithOurs) {
  expect_every_fold_taken();
  expect_every_fold_taken(thrust_ext::device);
}

struct is_negative {
  HOST_DEVICE bool operator()(int x) const { return x < 0; }
};

// Older stock hands over a copy in a CUDA search, so this compiles there even for const elements.
struct is_negative_copy {
  HOST_DEVICE bool operator()(int& x) const { return x < 0; }
};

TEST_F(FoldRouting, UnknownPredicatesAreStocksOnOneThread) {
  const device_range<int> ones(std::vector<int>(50'000, 1));
  const bool is_taken =
      THRUST_EXT_HAS_CUDA ? !thrust_ext::detail::stock_searches_in_one_launch : !device_is_sequential;
  const auto expect_none = [&](auto first, auto op) {
    EXPECT_EQ(
        trace_of([&] { EXPECT_FALSE(thrust::any_of(thrust::device, first, first + 50'000, op)); }).empty(),
        !is_taken);
  };
  expect_none(ones.first, is_negative{});
  expect_none(ones.first, ::cuda::proclaim_return_type<bool>(is_negative{}));
#if THRUST_EXT_HAS_CUDA && THRUST_VERSION < 300200
  expect_none(static_cast<const int*>(ones.first), is_negative_copy{});
#endif
}

TEST_F(FoldRouting, WhatMightDifferGoesToStock) {
  const device_range<int> ones(std::vector<int>(5000, 1));
  EXPECT_EQ(trace_of([&] { EXPECT_EQ(thrust::count(stock_device(), ones.first, ones.last, 1), 5000); }), "");
  const std::string trace = trace_of([&] {
    EXPECT_NE(thrust::max_element(thrust::device, ones.first, ones.last, ::cuda::std::less_equal<int>{}),
              ones.last);
  });
  EXPECT_FALSE(mentions(trace, "path=fold"));
}

TEST(HostFoldRouting, AUsersOverloadsKeepTheirMeaning) {
  std::vector<int> ones(5000, 1);
  int* const first = ones.data();
  const auto is_two = thrust::placeholders::_1 == 2;
  folding::own_calls = 0;
  EXPECT_TRUE(thrust::any_of(folding::overloads_find_if{}, first, first + 5000, is_two));
  EXPECT_FALSE(thrust::all_of(folding::overloads_find_if{}, first, first + 5000, !is_two));
  EXPECT_EQ(thrust::reduce(folding::inherits_reduce{}, first, first + 5000, 7, ::cuda::std::plus<int>{}), 7);
  EXPECT_EQ(folding::own_calls, 3);
#if !THRUST_EXT_HAS_CUDA
  EXPECT_EQ(thrust::count(folding::inherits_reduce{}, first, first + 5000, 1), 0);
  EXPECT_EQ(folding::own_calls, 4);
#endif
}

}  // namespace
