// Each algorithm that the host takes, with code that breaks Thrust's rules: it logs its calls, counts them in
// itself, and may not be associative. Wherever stock runs such code in order, our log must equal stock's.
#include <testing/support/logs.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/transform_scan.h>
#include <thrust/unique.h>

namespace {

using thrust::placeholders::_1;

constexpr auto on = thrust::device;
using no_policy = thrust::device_system_tag;

TEST(LoggedCalls, OfScans) {
  expect_stocks_log(in_order_on_tbb,
                    LOGGED(thrust::inclusive_scan(on, s.a, s.a + s.n, s.out, s.sum) - s.out));
  expect_stocks_log(in_order_on_tbb,
                    LOGGED(thrust::exclusive_scan(on, s.a, s.a + s.n, s.out, 5U, s.sum) - s.out));
  expect_stocks_log(
      in_order_on_tbb,
      LOGGED(thrust::transform_inclusive_scan(on, s.a, s.a + s.n, s.out, s.term, std::plus<>()) - s.out));
  expect_stocks_log(shared_on_tbb,
                    LOGGED(thrust::inclusive_scan(no_policy{}, s.a, s.a + s.n, s.out, s.sum) - s.out));
}

TEST(LoggedCalls, OfSumsByKey) {
  expect_stocks_log(in_order_on_tbb, LOGGED(thrust::inclusive_scan_by_key(on, s.keys, s.keys + s.n, s.a,
                                                                          s.out, std::equal_to<>(), s.sum) -
                                            s.out));
  expect_stocks_log(
      in_order_on_tbb,
      LOGGED(thrust::exclusive_scan_by_key(on, s.keys, s.keys + s.n, s.a, s.out, 5U, s.equal) - s.out));
  expect_stocks_log(shared_on_tbb, LOGGED(thrust::reduce_by_key(on, s.keys, s.keys + s.n, s.a, s.other_out,
                                                                s.out, std::equal_to<>(), s.sum)
                                              .second -
                                          s.out));
}

TEST(LoggedCalls, OfReductionsAndSearches) {
  expect_stocks_log(shared_on_tbb, LOGGED(thrust::reduce(on, s.a, s.a + s.n, 5U, s.sum)));
  expect_stocks_log(shared_on_tbb,
                    LOGGED(thrust::transform_reduce(on, s.a, s.a + s.n, s.term, 0.0, std::plus<>())));
  expect_stocks_log(shared_on_tbb,
                    LOGGED(thrust::inner_product(on, s.a, s.a + s.n, s.keys, 5U, s.sum, s.less)));
  expect_stocks_log(shared_on_tbb, LOGGED(thrust::find_if(on, s.a, s.a + s.n, s.is_odd) - s.a));
  expect_stocks_log(shared_on_tbb, LOGGED(thrust::is_sorted(on, s.keys, s.keys + s.n, s.less)));
}

TEST(LoggedCalls, OfMaps) {
  const pretend_processor without_cache({true, 0, 1});
  expect_stocks_log(shared_on_tbb, LOGGED(thrust::transform(on, s.a, s.a + s.n, s.out, s.term) - s.out));
}

TEST(LoggedCalls, OfCompactions) {
  expect_stocks_log(in_order_on_tbb, LOGGED(thrust::copy_if(on, s.a, s.a + s.n, s.out, s.is_odd) - s.out));
  expect_stocks_log(in_order_on_tbb,
                    LOGGED(thrust::remove_copy_if(on, s.keys, s.keys + s.n, s.a, s.out, s.is_odd) - s.out));
  expect_stocks_log(in_order_on_tbb, LOGGED(thrust::remove_if(on, s.a, s.a + s.n, s.is_odd) - s.a));
  expect_stocks_log(in_order_on_tbb, LOGGED(thrust::unique(on, s.keys, s.keys + s.n, s.equal) - s.keys));
  expect_stocks_log(in_order_on_tbb,
                    LOGGED(thrust::unique_by_key(on, s.keys, s.keys + s.n, s.a, s.equal).second - s.a));
  expect_stocks_log(shared_on_tbb,
                    LOGGED(thrust::copy_if(no_policy{}, s.a, s.a + s.n, s.out, s.is_odd) - s.out));
}

TEST(LoggedCalls, OfMergesAndSorts) {
  expect_stocks_log(
      shared_on_tbb,
      LOGGED(thrust::merge(on, s.keys, s.keys + s.n / 2, s.keys, s.keys + s.n / 2 + s.n % 2, s.out, s.less) -
             s.out),
      THRUST_EXT_HAS_TBB ? 0 : always_taken);
  expect_stocks_log(in_order_on_tbb, LOGGED(thrust::stable_sort(on, s.a, s.a + s.n, s.less), 0), 20'000);
  expect_stocks_log(in_order_on_tbb, LOGGED(thrust::sort_by_key(on, s.a, s.a + s.n, s.keys, s.less), 0),
                    20'000);
}

TEST(LoggedCalls, OfIteratorsAndElements) {
  expect_stocks_log(in_order_on_tbb,
                    LOGGED(thrust::copy_if(on, s.elements, s.elements + s.n, s.a, s.elements_out, _1 & 1U) -
                           s.elements_out));
  expect_stocks_log(shared_on_tbb,
                    LOGGED(thrust::sort_by_key(on, s.a, s.a + s.n, s.elements, std::less<>()), 0), 40'000);
  expect_stocks_log(in_order_on_tbb, [](logged_scene& s) -> long {
    const auto terms = thrust::make_transform_iterator(s.a, s.term);
    return thrust::copy_if(on, terms, terms + s.n, s.out, _1 & 1U) - s.out;
  });
}

// No switch makes these ours. A sort looks at its keys, because stock would missort a negative one.
TEST(LoggedCalls, OfProxies) {
  constexpr size_t never_taken = 0;
  expect_stocks_log(shared_on_tbb, LOGGED(thrust::sort(on, proxy(s.a), proxy(s.a + s.n)), 0), never_taken);
  expect_stocks_log(in_order_on_tbb,
                    LOGGED(thrust::inclusive_scan(on, proxy(s.a), proxy(s.a + s.n), s.out) - s.out),
                    never_taken);
  expect_stocks_log(
      shared_on_tbb,
      [](logged_scene& s) -> long {
        int* const keys = reinterpret_cast<int*>(s.a);
        return thrust::sort_by_key(on, keys, keys + s.n, proxy(s.keys)), 0;
      },
      never_taken);
}

}  // namespace
