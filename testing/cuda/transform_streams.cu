// What a transform on CUDA owes to streams and graphs.
#include <testing/support/streams.h>
#include <thrust_ext/generate.h>
#include <thrust_ext/transform.h>

namespace {

using CudaTransform = OnDevice;

template <class Policy>
void negate_in_place(const Policy& policy, int* first, size_t count) {
  thrust::transform(policy, first, first + count, first, ::cuda::std::negate<>{});
}

TEST_F(CudaTransform, FollowsItsStreamAndWaitsOnlyWithPar) {
  const test_stream stream;
  const device_buffer buffer(40'000);
  int* const first = buffer.at<int>(0);
  on_every_path([&] {
    negate_in_place(thrust::device, first, 10'000);  // Loading a kernel may wait for the GPU.
    start_slow_kernel(stream, first, 10'000, 5);
    negate_in_place(thrust::cuda::par_nosync.on(stream), first, 10'000);
    EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
    negate_in_place(thrust::cuda::par.on(stream), first, 1);
    EXPECT_EQ(cudaStreamQuery(stream), cudaSuccess);
    EXPECT_EQ(read_elements(first + 1, 9999), std::vector<int>(9999, -5));
  });
}

TEST_F(CudaTransform, IsOneNodeOfAGraph) {
  const test_stream stream;
  const device_buffer buffer(400);
  int* const first = buffer.at<int>(0);
  thrust::fill_n(thrust::device, first, 100, 3);
  const captured_graph graph(stream,
                             [&] { negate_in_place(thrust::cuda::par_nosync.on(stream), first, 100); });
  EXPECT_EQ(graph.nodes(), 1U);
  for (const int expected : {-3, 3, -3}) {
    graph.replay();
    EXPECT_EQ(read_elements(first, 100), std::vector<int>(100, expected));
  }
}

TEST_F(CudaTransform, OnlyLargeRangesAreWide) {
  const device_buffer buffer(size_t{4} << 20);
  EXPECT_TRUE(
      mentions(trace_of([&] { negate_in_place(thrust::device, buffer.at<int>(0), 1000); }), "path=narrow"));
  EXPECT_TRUE(
      mentions(trace_of([&] { negate_in_place(thrust::device, buffer.at<int>(0), 1 << 20); }), "path=wide"));
}

__global__ void transform_in_kernel(int* out) {
  thrust::sequence(thrust::seq, out, out + 2, 1);
  thrust::transform(thrust::device, out, out + 2, out + 2, [](int x) { return 10 * x; });
  thrust::transform(thrust::seq, out + 2, out + 4, out + 3, thrust::placeholders::_1 + 1);
  thrust::generate_n(thrust_ext::device, out + 5, 1, [] { return 7; });
}

TEST_F(CudaTransform, WorksInDeviceCode) {
  const device_buffer buffer(24);
  transform_in_kernel<<<1, 1>>>(buffer.at<int>(0));
  EXPECT_EQ(read_elements(buffer.at<int>(0), 6), (std::vector<int>{1, 2, 10, 11, 12, 7}));
}

}  // namespace
