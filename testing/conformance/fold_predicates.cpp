// A predicate gets what stock would give it, and may return what stock accepts.
#include <testing/support/ranges.h>
#include <thrust/count.h>
#include <thrust/device_ptr.h>
#include <thrust/find.h>
#include <thrust/mismatch.h>
#include <atomic>

namespace {

using FoldPredicates = OnDevice;

// Enough for every system to take a predicate of the program's own.
constexpr std::ptrdiff_t predicate_count = 600'000;

template <class Call>
void expect_stocks_answer(Call call) {
  EXPECT_EQ(call(thrust::device), call(stock_device()));
}

struct is_const {
  HOST_DEVICE bool operator()(byte& /*x*/) const { return false; }
  HOST_DEVICE bool operator()(const byte& /*x*/) const { return true; }
};

struct is_at {
  const byte* place;
  HOST_DEVICE bool operator()(const byte& x) const { return &x == place; }
  HOST_DEVICE bool operator()(const byte& a, const byte& /*b*/) const { return &a != place; }
};

template <class Iterator>
void expect_stocks_arguments(Iterator first, const byte* place) {
  const Iterator last = first + predicate_count;
  expect_stocks_answer([&](auto on) { return thrust::find_if(on, first, last, is_const{}) - first; });
  expect_stocks_answer([&](auto on) { return thrust::count_if(on, first, last, is_const{}); });
  expect_stocks_answer([&](auto on) { return thrust::find_if(on, first, last, is_at{place}) - first; });
  expect_stocks_answer([&](auto on) { return thrust::count_if(on, first, last, is_at{place}); });
  expect_stocks_answer(
      [&](auto on) { return thrust::mismatch(on, first, last, first, is_at{place}).first - first; });
}

TEST_F(FoldPredicates, GetConstElementsAndCopiesWhereStocksDo) {
  const device_range<byte> range(byte_vector(predicate_count, 1));
  const std::string trace = trace_of([&] {
    expect_stocks_arguments(range.first, range.first + 20'000);
    expect_stocks_arguments(thrust::device_pointer_cast(range.first), range.first + 20'000);
  });
  EXPECT_EQ(bool{mentions(trace, "count_if")}, !device_is_sequential);
}

#if !THRUST_EXT_HAS_CUDA
TEST_F(FoldPredicates, MayReturnWhatCannotBeCopied) {
  const std::atomic<bool> flags[] = {false, true};
  const auto flag_of = [&](byte x) -> const std::atomic<bool>& { return flags[x]; };
  const byte_vector ones(predicate_count, 1);
  EXPECT_EQ(thrust::count_if(thrust::device, ones.begin(), ones.end(), flag_of), predicate_count);
}
#endif

}  // namespace
