// What waits within a nosync_scope, and what does not.
#include <testing/support/scratch.h>
#include <testing/support/streams.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sequence.h>
#include <thrust_ext/execution_policy.h>
#include <thrust_ext/nosync.h>

#include <optional>
#include <thread>

namespace {

using thrust::placeholders::_1;
using thrust_ext::nosync_scope;

using Scopes = OnDevice;

// Whether `call` outlasts a kernel that was started on `stream` before it.
bool outlasts_kernel(const std::function<void()>& call, cudaStream_t stream = nullptr) {
  static int* const late = [] {
    int* memory = nullptr;
    require(cudaMalloc(&memory, sizeof(int)));
    return memory;
  }();
  call();  // Loading a kernel may wait for the GPU.
  start_slow_kernel(stream, late, 1, 42);
  call();
  const bool is_over = cudaStreamQuery(stream) == cudaSuccess;
  require(cudaStreamSynchronize(stream));
  return is_over;
}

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
  EXPECT_TRUE(outlasts_kernel(sum, other));
  const nosync_scope scope;
  EXPECT_FALSE(outlasts_kernel(sum, other));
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

TEST_F(Scopes, ABufferThatCrossesTheirEdgeWaitsOnReturn) {
  const test_stream other;
  const auto get = [] { return thrust::get_temporary_buffer<char>(thrust::device, 100).first; };
  const auto give_back = [](auto buffer) { thrust::return_temporary_buffer(thrust::device, buffer, 100); };
  const auto get_in_scope = [&] {
    const nosync_scope scope;
    return get();
  };
  EXPECT_TRUE(outlasts_kernel([&] { give_back(get_in_scope()); }, other));
  EXPECT_TRUE(outlasts_kernel(
      [&] {
        const auto buffer = get();
        const nosync_scope scope;
        give_back(buffer);
      },
      other));
}

__global__ void fail() {
  __trap();
}

// Each of these has a process of its own, because a failed kernel ends CUDA's use.
class ScopesInAProcess : public OnDevice {
 protected:
  static void expect_exit(bool (*program)(), const std::string& output) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(std::exit(program() ? 0 : 1), testing::ExitedWithCode(0), output);
  }
};

TEST_F(ScopesInAProcess, AKernelsFailureSurfacesAtWait) {
  expect_exit(
      [] {
        const nosync_scope scope;
        fail<<<1, 1>>>();
        return static_cast<bool>(
            mentions(refusal_of<thrust::system_error>([&] { scope.wait(); }), "nosync_scope failed"));
      },
      "failed to finish the work of a nosync_scope");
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
  EXPECT_TRUE(mentions(report_of_short_calls(), "nosync_scope"));
  const nosync_scope scope;
  EXPECT_FALSE(mentions(report_of_short_calls(), "nosync_scope"));
}

}  // namespace
