// A call that writes only some elements leaves the others to whoever else is writing them.
#include <testing/support/streams.h>
#include <thrust/count.h>
#include <thrust/replace.h>

namespace {

using MapStores = OnDevice;

// Counts each odd byte up from 2, and never to the 1 that is replaced.
__global__ void count_up_odd_bytes(volatile byte* bytes, size_t count, int rounds) {
  for (int round = 0; round != rounds; ++round) {
    for (size_t i = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + 1; i < count;
         i += 2 * gridDim.x * blockDim.x) {
      bytes[i] = static_cast<byte>(bytes[i] + 1);
    }
  }
}

TEST_F(MapStores, ReplaceStoresOnlyWhatItReplaces) {
  constexpr size_t count = size_t{1} << 23U;
  constexpr int rounds = 250;
  byte_vector start(count, 2);
  for (size_t i = 0; i < count; i += 2) {
    start[i] = 1;
  }
  const device_buffer buffer(start);
  byte* const first = buffer.at(0);
  const test_stream other;
  thrust::replace(thrust::device, first, first + count, byte{0}, byte{1});  // Loading a kernel may wait.
  count_up_odd_bytes<<<64, 256, 0, other>>>(first, count, rounds);
  const std::string trace = trace_of([&] {
    for (int round = 0; round != 200; ++round) {
      thrust::replace(thrust::device, first, first + count, byte{round % 2 == 0}, byte{round % 2 != 0});
    }
  });
  require(cudaStreamSynchronize(other));
  EXPECT_TRUE(mentions(trace, "algorithm=replace"));
  EXPECT_EQ(thrust::count(thrust::device, first, first + count, byte{2 + rounds}), count / 2);
}

}  // namespace
