// What waits within a nosync_scope, and what does not.
#include <testing/support/scratch.h>
#include <testing/support/streams.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/universal_vector.h>
#include <thrust_ext/execution_policy.h>
#include <thrust_ext/nosync.h>

#include <optional>
#include <thread>

namespace {

using thrust::placeholders::_1;
using thrust_ext::nosync_scope;

using Scopes = OnDevice;

template <class Policy>
bool waits_with(const Policy& policy, cudaStream_t stream = nullptr) {
  const device_buffer buffer(100 * sizeof(int));
  int* const first = buffer.at<int>(0);
  return outlasts_kernel([&] { thrust::transform(policy, first, first + 100, first, -_1); }, stream);
}

TEST_F(Scopes, SkipWaitsUntilTheOutermostEnds) {
  EXPECT_TRUE(waits_with(thrust::device));
  {
    const nosync_scope outer;
    std::optional<nosync_scope> inner(std::in_place);
    EXPECT_FALSE(waits_with(thrust::device));
    inner.reset();
    EXPECT_FALSE(waits_with(thrust::cuda::par.on(nullptr)));
    EXPECT_FALSE(waits_with(thrust_ext::device));
    EXPECT_TRUE(outlasts_kernel([&] { outer.wait(); }));
  }
  EXPECT_TRUE(waits_with(thrust::device));
  EXPECT_TRUE(outlasts_kernel([] { const nosync_scope scope; }));
}

TEST_F(Scopes, SkipWaitsOfCallsWithoutAPolicyOrWithScratch) {
  thrust::device_vector<int> ints(1000);
  thrust::device_vector<int> others(1000);
  earn_held_memory();
  const nosync_scope scope;
  EXPECT_FALSE(outlasts_kernel([&] { thrust::fill(ints.begin(), ints.end(), 0x1234); }));
  EXPECT_FALSE(outlasts_kernel([&] { thrust::copy(ints.begin(), ints.end(), others.begin()); }));
  EXPECT_FALSE(outlasts_kernel([&] { thrust::inclusive_scan(ints.begin(), ints.end(), others.begin()); }));
  EXPECT_FALSE(outlasts_kernel([] { pool_serving(4 * mib); }));
}

TEST_F(Scopes, ChangeNoResult) {
  const auto compute = [] {
    thrust::device_vector<unsigned> numbers(1'000'000);
    thrust::sequence(numbers.begin(), numbers.end());
    for (int step = 0; step != 100; ++step) {
      thrust::transform(numbers.begin(), numbers.end(), numbers.begin(), _1 * 3U + 1U);
      thrust::inclusive_scan(numbers.begin(), numbers.end(), numbers.begin());
    }
    return thrust::host_vector<unsigned>(numbers);
  };
  const auto expected = compute();
  const nosync_scope scope;
  EXPECT_TRUE(compute() == expected);
}

TEST_F(Scopes, CompleteValuesAndCopiesToTheHost) {
  thrust::device_vector<int> ints(1000);
  std::vector<int> copy(1000);
  std::vector<double> converted(1000);
  const nosync_scope scope;
  int value = 0;
  const auto after_late_write = [&](const std::function<double()>& read) {
    start_slow_kernel(nullptr, ints.data().get(), ints.size(), ++value);
    EXPECT_EQ(read(), value);
  };
  after_late_write([&] { return thrust::reduce(ints.begin(), ints.end()) / 1000.0; });
  after_late_write([&] { return thrust::count(ints.begin(), ints.end(), value) == 1000 ? value : 0; });
  after_late_write([&] { return int{ints.back()}; });
  after_late_write([&] { return thrust::copy(ints.begin(), ints.end(), copy.begin())[-1]; });
  after_late_write([&] { return thrust::copy(ints.begin(), ints.end(), converted.begin())[-1]; });
}

TEST_F(Scopes, MakeAValueWaitForItsOwnStreamAlone) {
  const test_stream other;
  const thrust::device_vector<int> ints(1000, 1);
  const auto sum = [&] { EXPECT_EQ(thrust::reduce(ints.begin(), ints.end()), 1000); };
  earn_held_memory();
  EXPECT_TRUE(outlasts_kernel(sum, other));
  const nosync_scope scope;
  EXPECT_FALSE(outlasts_kernel(sum, other));
}

template <class Vector>
void expect_waits_on() {
  Vector visible(1000, 0);
  thrust::device_vector<int> ints(1000, 0);
  const auto first = visible.begin();
  const auto last = visible.end();
  const auto on = thrust::device;
  earn_held_memory();
  const nosync_scope scope;
  EXPECT_TRUE(outlasts_kernel([&] { thrust::fill(on, first, last, 0x101); }));
  EXPECT_EQ(visible[999], 0x101);
  EXPECT_TRUE(outlasts_kernel([&] { thrust::transform(on, first, last, ints.begin(), -_1); }));
  EXPECT_TRUE(outlasts_kernel([&] { thrust::copy(on, ints.begin(), ints.end(), visible.data()); }));
  EXPECT_TRUE(outlasts_kernel([&] { thrust::inclusive_scan(on, first, last, first); }));
  EXPECT_TRUE(outlasts_kernel([&] { thrust::sequence(on, first, last); }));
  EXPECT_TRUE(outlasts_kernel([&] { thrust::scatter(on, ints.begin(), ints.end(), first, ints.begin()); }));
  EXPECT_TRUE(outlasts_kernel([&] { thrust::sort(thrust_ext::device, first, last); }));
  const auto both = thrust::make_zip_iterator(ints.begin(), thrust::make_reverse_iterator(last));
  EXPECT_TRUE(outlasts_kernel([&] { thrust::reverse(on, both, both + 1000); }));
  EXPECT_FALSE(outlasts_kernel([&] { thrust::fill(ints.begin(), ints.end(), 0x101); }));
  EXPECT_FALSE(outlasts_kernel([&] { thrust::fill(thrust::cuda::par_nosync, first, last, 0x101); }));
}

TEST_F(Scopes, MakeCallsOnUniversalAndPinnedVectorsWait) {
  expect_waits_on<thrust::universal_vector<int>>();
  expect_waits_on<thrust::universal_host_pinned_vector<int>>();
  thrust::universal_vector<int> visible(1000);
  const nosync_scope scope;
  EXPECT_TRUE(outlasts_kernel([&] { thrust::sequence(visible.begin(), visible.end()); }));
}

TEST_F(Scopes, MakeCallsInTheProgramsOwnContextWait) {
  const nosync_scope scope;
  for (const auto kind : {own_context::kind::plain, own_context::kind::green}) {
    const own_context context(kind);
    const device_buffer buffer(sizeof(int));
    for (int round = 0; round != 2; ++round) {  // The first loads the kernels.
      start_slow_kernel(nullptr, buffer.at<int>(0), 1, 42);
      thrust::fill_n(thrust::device, buffer.at<int>(0), 1, 0x101);
      EXPECT_EQ(cudaStreamQuery(nullptr), cudaSuccess);
    }
  }
}

struct always_waits : thrust::cuda::execution_policy<always_waits> {};
struct derived_always_waits : thrust::cuda_cub::execute_on_stream_base<derived_always_waits> {};
struct waits_itself : thrust::cuda::execution_policy<waits_itself> {};

__host__ __device__ bool must_perform_optional_stream_synchronization(const always_waits& /*policy*/) {
  return true;
}

__host__ __device__ bool must_perform_optional_stream_synchronization(
    thrust::cuda_cub::execute_on_stream_base<derived_always_waits>& /*policy*/) {
  return true;
}

cudaError_t synchronize_stream(waits_itself& /*policy*/) {
  return cudaStreamSynchronize(nullptr);
}

TEST_F(Scopes, LeaveOtherThreadsStreamsAndWaitsAlone) {
  const test_stream other;
  const nosync_scope scope;
  std::thread([] { EXPECT_TRUE(waits_with(thrust::device)); }).join();
  EXPECT_TRUE(waits_with(thrust::cuda::par.on(other), other));
  EXPECT_TRUE(waits_with(always_waits{}));
  EXPECT_TRUE(waits_with(derived_always_waits{}));
  EXPECT_TRUE(waits_with(waits_itself{}));
  EXPECT_TRUE(waits_with(stock_device()));
  EXPECT_FALSE(waits_with(thrust::cuda::par_nosync.on(other), other));
  EXPECT_FALSE(waits_with(thrust_ext::cuda::par_nosync));
}

TEST_F(Scopes, WaitAsStockDoesWhenSwitchedOff) {
  namespace process = thrust_ext::detail::process;
  const nosync_scope scope;
  const unsigned before = std::exchange(process::switches, process::disables);
  EXPECT_TRUE(waits_with(thrust::device));
  process::switches = before;
}

TEST_F(Scopes, ABufferThatOutlivesThemWaitsOnReturn) {
  const test_stream other;
  ASSERT_NE(earn_held_memory(), nullptr);
  const auto get_in_scope = [] {
    std::optional<scratch_array<>> array;
    const nosync_scope scope;
    EXPECT_NE(pool_of(array.emplace(4 * mib).data()), nullptr);
    return std::make_unique<scratch_array<>>(4 * mib);
  };
  EXPECT_TRUE(outlasts_kernel([&] { get_in_scope(); }, other));
}

// A failed kernel ends CUDA's use.
using ScopesInAProcess = InAProcess;

TEST_F(ScopesInAProcess, AKernelsFailureSurfacesAtWait) {
  expect_success(
      [] {
        const nosync_scope scope;
        fail<><<<1, 1>>>();
        return static_cast<bool>(
            mentions(refusal_of<thrust::system_error>([&] { scope.wait(); }), "nosync_scope failed"));
      },
      "failed to finish the work of a nosync_scope");
}

TEST_F(ScopesInAProcess, AKernelsFailureIsThrownByTheNextCallThatWaits) {
  static constexpr auto fails_in = [](auto call) {
    thrust::device_vector<long> longs(4'000'000);
    call(longs);
    earn_held_memory();
    const nosync_scope scope;
    fail<><<<1, 1>>>();
    const std::string error = refusal_of<thrust::system_error>([&] { call(longs), scope.wait(); });
    std::_Exit(error == "nothing was thrown" ? 1 : 0);  // Stock's vector would throw in its destructor.
    return false;
  };
  expect_success(
      [] { return fails_in([](auto& v) { static_cast<void>(thrust::reduce(v.begin(), v.end())); }); }, "");
  expect_success([] { return fails_in([](auto& v) { thrust::sort(v.begin(), v.end()); }); }, "");
}

TEST_F(ScopesInAProcess, AFewCallsStartNoPool) {
  expect_success(
      [] {
        const nosync_scope scope;
        return computes_rightly(thrust::device) && !pool_serving(100) && !pool_serving(4 * mib);
      },
      "");
}

std::string report_of_short_calls() {
  namespace process = thrust_ext::detail::process;
  thrust::device_vector<int> ints(100);
  thrust::sequence(ints.begin(), ints.end());
  process::report = {};
  const unsigned before = std::exchange(process::switches, process::reports);
  for (int call = 0; call != 2000; ++call) {
    thrust::sequence(ints.begin(), ints.end());
  }
  process::switches = before;
  return trace_of(process::print_report);
}

TEST_F(Scopes, TheReportSuggestsOneWhereShortCallsWait) {
  EXPECT_TRUE(mentions(report_of_short_calls(), "THRUST_EXT_NOSYNC=1 or a thrust_ext::nosync_scope"));
  const nosync_scope scope;
  EXPECT_FALSE(mentions(report_of_short_calls(), "nosync_scope"));
}

}  // namespace
