// What a transform on CUDA owes to streams and graphs.
#include <testing/support/streams.h>
#include <thrust_ext/generate.h>
#include <thrust_ext/transform.h>

namespace {

using CudaTransform = OnDevice;

using small = signed char;

// Enough for tiles.
constexpr size_t large_count = size_t{3} << 20;

template <class Policy>
void negate_in_place(const Policy& policy, small* first, size_t count) {
  thrust::transform(policy, first, first + count, first, ::cuda::std::negate<>{});
}

TEST_F(CudaTransform, FollowsItsStreamAndWaitsOnlyWithPar) {
  const test_stream stream;
  const device_buffer buffer(large_count);
  auto* const first = buffer.at<small>(0);
  for (const size_t count : {size_t{1000}, large_count}) {
    negate_in_place(thrust::device, first, count);  // Loading a kernel may wait for the GPU.
    start_slow_kernel(stream, first, count, small{5});
    negate_in_place(thrust::cuda::par_nosync.on(stream), first, count);
    EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
    negate_in_place(thrust::cuda::par.on(stream), first, count);
    EXPECT_EQ(cudaStreamQuery(stream), cudaSuccess);
    EXPECT_EQ(read_elements(first, count), std::vector<small>(count, 5));
  }
}

TEST_F(CudaTransform, IsOneNodeOfAGraph) {
  const test_stream stream;
  const device_buffer buffer(byte_vector(large_count, 3));
  auto* const first = buffer.at<small>(0);
  const captured_graph graph(
      stream, [&] { negate_in_place(thrust::cuda::par_nosync.on(stream), first, large_count); });
  EXPECT_EQ(graph.nodes(), 1U);
  for (const small expected : {small{-3}, small{3}, small{-3}}) {
    graph.replay();
    EXPECT_EQ(read_elements(first, large_count), std::vector<small>(large_count, expected));
  }
}

TEST_F(CudaTransform, HasPlainEdgesInAGraph) {
  const test_stream stream;
  const device_buffer buffer(large_count);
  const auto policy = thrust::cuda::par_nosync.on(stream);
  const std::string trace = trace_of([&] {
    const captured_graph graph(stream, [&] {
      start_slow_kernel(stream, buffer.at<small>(0), 1, small{1});
      negate_in_place(policy, buffer.at<small>(0), large_count);
    });
    EXPECT_EQ(graph.query_plain_edges(), cudaSuccess);
  });
  EXPECT_TRUE(mentions(trace, "path=wide"));
}

TEST_F(CudaTransform, OnlyLargeRangesAreTaken) {
  const device_buffer buffer(large_count);
  EXPECT_EQ(trace_of([&] { negate_in_place(thrust::device, buffer.at<small>(0), 1000); }), "");
  EXPECT_TRUE(mentions(trace_of([&] { negate_in_place(thrust::device, buffer.at<small>(0), large_count); }),
                       "path=wide"));
}

TEST_F(CudaTransform, ManagedMemoryIsLeftToStock) {
  small* managed = nullptr;
  require(cudaMallocManaged(&managed, large_count));
  std::fill_n(managed, large_count, small{3});
  EXPECT_EQ(trace_of([&] { negate_in_place(thrust::device, managed, large_count); }), "");
  EXPECT_EQ(std::count(managed, managed + large_count, small{-3}), large_count);
  require(cudaFree(managed));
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
