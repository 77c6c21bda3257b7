// Events and segments on GPUs. It follows conformance/distributed_segments.cpp in one translation unit.
#include <testing/support/streams.h>
#include <thrust/reduce.h>
#include <thrust_ext/distributed.h>

#include <thread>

namespace {

using Gpus = OnDevice;

TEST_F(Gpus, FillAsyncReturnsAtOnceAndAStreamCanWaitForIt) {
  const test_stream first_stream;
  const test_stream second_stream;
  const device_buffer buffer(4000);
  int* const first = buffer.at<int>(0);
  thrust::fill_n(thrust::device, first, 1000, 9);  // Loading a kernel may wait for the GPU.
  start_slow_kernel(first_stream, first, 1000, 5);
  const thrust_ext::event slow =
      thrust_ext::fill_async(thrust::cuda::par.on(first_stream), first, first + 1000, 1);
  slow.wait(second_stream);
  const thrust_ext::event after =
      thrust_ext::fill_async(thrust::cuda::par.on(second_stream), first, first + 1000, 2);
  EXPECT_FALSE(slow.ready());
  EXPECT_FALSE(after.ready());
  after.wait();
  EXPECT_TRUE(slow.ready());
  EXPECT_EQ(read_elements(first, 1000), std::vector<int>(1000, 2));
}

TEST_F(Gpus, AnEventSparesCaptures) {
  const test_stream stream;
  const device_buffer buffer(4000);
  int* const first = buffer.at<int>(0);
  const auto policy = thrust::cuda::par.on(stream);
  const thrust_ext::event earlier = thrust_ext::fill_async(policy, first, first + 1000, 1);
  require(cudaStreamSynchronize(stream));
  captured_graph(stream, [&] {
    const thrust_ext::event captured = thrust_ext::fill_async(policy, first, first + 1000, 2);
    EXPECT_FALSE(captured.ready());
    EXPECT_TRUE(mentions(refusal_of<std::logic_error>([&] { captured.wait(); }), "captured in a graph"));
    EXPECT_TRUE(earlier.ready());
  }).replay();
  EXPECT_EQ(read_elements(first, 1000), std::vector<int>(1000, 2));
}

bool outlives_a_reset() {
  distributed_vector<int> vector(1000, {place::cuda(0)});
  const thrust_ext::event done = thrust_ext::fill_async(vector, 1);
  require(cudaDeviceReset());
  done.wait();
  return done.ready();
}

bool sleeps_while_waiting() {
  require(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  const device_buffer buffer(4000);
  int* const first = buffer.at<int>(0);
  thrust_ext::fill_async(first, first + 1000, 1).wait();
  for (int kernel = 0; kernel < 5; ++kernel) {
    start_slow_kernel(thrust::cuda_cub::default_stream(), first, 1000, 5);
  }
  const std::clock_t start = std::clock();
  thrust_ext::fill_async(first, first + 1000, 1).wait();
  return std::clock() - start < CLOCKS_PER_SEC / 4;
}

using EventProcess = OnDevice;

TEST_F(EventProcess, AnEventOutlivesAResetAndSleepsIfTheDeviceDoes) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(outlives_a_reset() ? 0 : 1), testing::ExitedWithCode(0), "^$");
  EXPECT_EXIT(std::exit(sleeps_while_waiting() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST_F(Gpus, RandomCallsOnMixedPlaces) {
  expect_random_calls_exact({place::host(), place::cuda(0)});
  expect_solver_calls_exact({place::host(), place::cuda(0)});
  expect_solver_calls_exact({place::cuda(0)});
  expect_repeatable_sums({place::cuda(0), place::host(), place::cuda(0)});
}

TEST_F(Gpus, MoreSegmentsThanALaunchListsOrAPageHolds) {
  for (const size_t segments : {17, 2000}) {
    const device_buffer buffer(segments * 3 * sizeof(int));
    std::vector<thrust_ext::segment<int>> parts;
    parts.reserve(segments);
    for (size_t i = 0; i < segments; ++i) {
      parts.emplace_back(buffer.at<int>(0) + 3 * i, 2, place::cuda(0));
    }
    const thrust_ext::segmented_span<int> all(parts);
    thrust_ext::fill(all, 5);
    EXPECT_EQ(thrust_ext::inner_product(all, all, size_t{1}), 1 + 50 * segments);
  }
}

TEST_F(Gpus, InputsInDifferentPlacesAreRefused) {
  const distributed_vector<int> on_gpu(4, {place::cuda(0)});
  const distributed_vector<int> on_host(4, {place::host()});
  EXPECT_TRUE(
      mentions(refusal_of([&] { return thrust_ext::inner_product(on_gpu, on_host, 0); }), "differ in place"));
}

// With one GPU no call needs another device, so this enters it as one that did would.
TEST_F(Gpus, AThreadWithoutAContextHasNoneAfterWorkOnADevice) {
  namespace cuda = thrust_ext::detail::cuda;
  const device_buffer buffer(400);
  std::thread([&] {
    ASSERT_EQ(cuda::current_device(), 0);
    ASSERT_EQ(cuda::context::current().handle, nullptr);
    {
      const cuda::pushed_context scope(0);
      thrust::fill_n(thrust::device, buffer.at<int>(0), 100, 3);
      EXPECT_EQ(thrust::reduce(thrust::device, buffer.at<int>(0), buffer.at<int>(400)), 300);
    }
    EXPECT_EQ(cuda::context::current().handle, nullptr);
  }).join();
}

TEST_F(Gpus, AHostSourceMayChangeAsSoonAsItsCopyHasStarted) {
  const device_buffer buffer(4000);
  const auto source =
      thrust_ext::detail::allocate<int>(place::host(), 1000, thrust_ext::detail::host_memory::pinned_if_gpu);
  std::fill_n(source.get(), 1000, 1);
  start_slow_kernel(thrust::cuda_cub::default_stream(), buffer.at<int>(0), 1000, 5);
  thrust_ext::detail::start_copy(place::cuda(0), buffer.at(0), place::host(), source.get(), 4000);
  std::fill_n(source.get(), 1000, 2);
  EXPECT_EQ(read_elements(buffer.at<int>(0), 1000), std::vector<int>(1000, 1));
}

TEST_F(Gpus, ADeviceSegmentIsReachedThroughLocal) {
  distributed_vector<int> vector(4, {place::cuda(0), place::host()});
  const auto local = vector.segments()[0].local();
  thrust::fill(local.begin(), local.end(), 3);
  EXPECT_EQ(contents_of(vector), (std::vector<int>{3, 3, 0, 0}));
  EXPECT_TRUE(mentions(refusal_of<std::logic_error>([&] { vector.segments()[0].begin(); }), "use local()"));
  EXPECT_THROW(vector.segments()[1].local(), std::logic_error);
}

size_t free_gpu_bytes() {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  require(cudaMemGetInfo(&free_bytes, &total_bytes));
  return free_bytes;
}

// Another process may allocate during one try, but a leak shows in all of them.
bool leaks_gpu_memory(const std::function<void()>& call) {
  for (int tries = 0; tries < 10; ++tries) {
    const size_t free_before = free_gpu_bytes();
    call();
    if (free_gpu_bytes() >= free_before) {
      return false;
    }
  }
  return true;
}

struct throws_on_host {
  HOST_DEVICE long operator()(int value) const {
    NV_IF_TARGET(NV_IS_HOST, (if (value >= 0) { throw std::range_error("on the host"); }));
    return value;
  }
};

TEST_F(Gpus, StagingWorksInStepsAndIsFreedOnEveryPath) {
  std::vector<int> values(20'000'003);
  std::iota(values.begin(), values.end(), 0);
  distributed_vector<int> in(values.size(), {place::cuda(0), place::host()});
  distributed_vector<long> out(values.size(), {place::host(), place::cuda(0)});
  thrust_ext::copy(values.begin(), values.end(), in.begin());
  EXPECT_FALSE(leaks_gpu_memory([&] {  // The first try also loads the kernels.
    EXPECT_THROW(thrust_ext::transform(in, out, throws_on_host{}), std::range_error);
    thrust_ext::transform(in, out, widen{});
  }));
  std::vector<long> expected(values.size());
  std::transform(values.begin(), values.end(), expected.begin(), widen{});
  EXPECT_TRUE(contents_of(out) == expected);
}

TEST_F(Gpus, AFailedAllocationLeaksNothing) {
  EXPECT_FALSE(leaks_gpu_memory([] {
    EXPECT_THROW(distributed_vector<byte>(free_gpu_bytes() / 2 * 3, {place::cuda(0), place::cuda(0)}),
                 std::bad_alloc);
  }));
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
}

TEST(TwoGpus, WorkRunsWhereTheMemoryLivesAndTheCurrentDeviceStays) {
  if (gpu_count() < 2) {
    GTEST_SKIP() << "needs two GPUs";
  }
  expect_random_calls_exact({place::host(), place::cuda(0), place::cuda(1)});
  expect_solver_calls_exact({place::host(), place::cuda(0), place::cuda(1)});
  distributed_vector<int> vector(100, {place::cuda(1)});
  int* const first = vector.segments()[0].data();
  thrust_ext::fill_async(first, first + 100, 7).wait();
  EXPECT_EQ(contents_of(vector), std::vector<int>(100, 7));
  int device = -1;
  require(cudaGetDevice(&device));
  EXPECT_EQ(device, 0);
}

}  // namespace
