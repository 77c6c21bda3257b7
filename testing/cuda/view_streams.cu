// Views and batches on CUDA: one launch, on the policy's stream, and fills inside a kernel.
#include <testing/support/streams.h>
#include <thrust_ext/batch.h>
#include <thrust_ext/mdspan.h>

#include <cuda_fp16.h>

namespace {

using CudaViews = OnDevice;

void expect_one_replayable_node(device_buffer& buffer, const std::function<void(cudaStream_t)>& enqueue) {
  const test_stream stream;
  enqueue(stream);
  const byte_vector expected = buffer.read();
  EXPECT_NE(expected, byte_vector(buffer.size(), guard_byte));
  const captured_graph graph(stream, [&] { enqueue(stream); });
  EXPECT_EQ(graph.nodes(), 1U);
  for (int replay = 0; replay < 2; ++replay) {
    buffer.reset();
    graph.replay();
    EXPECT_TRUE(same_bytes(buffer.read(), expected));
  }
}

TEST_F(CudaViews, EachCallIsOneNodeOfAGraph) {
  device_buffer buffer(8000);
  const auto view = thrust_ext::pitched(buffer.at(1), {2, 3, 4, 5}, {1000, 100, 10, 1});
  expect_one_replayable_node(
      buffer, [&](cudaStream_t stream) { thrust_ext::fill(thrust::cuda::par_nosync.on(stream), view, 0); });
  buffer.reset();
  expect_one_replayable_node(buffer, [&](cudaStream_t stream) {
    thrust_ext::transform(thrust::cuda::par_nosync.on(stream), view, view, ::cuda::std::negate<>{});
  });
  buffer.reset();
  expect_one_replayable_node(buffer, [&](cudaStream_t stream) {
    std::vector<::cuda::std::span<byte>> spans;
    spans.reserve(200);
    for (size_t i = 0; i < 200; ++i) {
      spans.emplace_back(buffer.at(8 * i), i % 8);
    }
    thrust_ext::fill_batch(thrust::cuda::par_nosync.on(stream), spans, 7);
  });
}

TEST_F(CudaViews, ParWaitsForItsStream) {
  const test_stream stream;
  const device_buffer buffer(400);
  start_slow_kernel(stream, buffer.at(0), 400, byte{5});
  thrust_ext::fill(thrust::cuda::par.on(stream), thrust_ext::pitched(buffer.at(0), {200}, {2}), 7);
  EXPECT_EQ(cudaStreamQuery(stream), cudaSuccess);
  EXPECT_EQ(buffer.read(0, 4), (byte_vector{7, 5, 7, 5}));
}

TEST_F(CudaViews, PitchedAllocationsOfHalfPairs) {
  __half2* pairs = nullptr;
  size_t pitch_bytes = 0;
  require(cudaMallocPitch(&pairs, &pitch_bytes, 3 * sizeof(__half2), 2));
  thrust_ext::fill(thrust::device, thrust_ext::pitched(pairs, {2, 3}, {pitch_bytes, sizeof(__half2)}),
                   __half2(1.0F, 2.0F));
  EXPECT_EQ(read_elements(reinterpret_cast<unsigned*>(pairs) + pitch_bytes / 4, 3),
            std::vector<unsigned>(3, 0x40003C00));
  require(cudaFree(pairs));
}

__global__ void fill_tile_in_kernel(int* out) {
  int cells[6];
  // With static extents, the mdspan of CCCL 2.8 crashes nvcc 12.9 here.
  const ::cuda::std::mdspan<int, ::cuda::std::dextents<int, 2>> tile(&cells[0], 2, 3);
  thrust_ext::fill(thrust::seq, tile, 1);
  thrust_ext::fill(thrust::seq, thrust_ext::subview(tile, {0, 1}, {2, 1}), 2);
  thrust_ext::transform(thrust::seq, tile, thrust_ext::pitched(out, {2, 3}, {4, 8}),
                        [](int x) { return 10 * x; });
}

TEST_F(CudaViews, SeqWorksInsideAKernel) {
  const device_buffer buffer(24);
  fill_tile_in_kernel<<<1, 1>>>(buffer.at<int>(0));
  EXPECT_EQ(read_elements(buffer.at<int>(0), 6), (std::vector<int>{10, 10, 20, 20, 10, 10}));
}

}  // namespace
