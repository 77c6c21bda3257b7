// Stock's cudaFree waits for every stream, and programs lean on that.
#include <testing/support/scratch.h>
#include <testing/support/streams.h>
#include <thrust/extrema.h>
#include <thrust/find.h>

namespace {

using Waits = OnDevice;

// Whether `call` outlasts a kernel on an unrelated stream.
bool waits_for_other_streams(const std::function<void()>& call) {
  const test_stream other;
  const device_buffer late(sizeof(int));
  call();  // Loading a kernel may wait for the GPU.
  start_slow_kernel(other, late.at<int>(0), 1, 42);
  call();
  return cudaStreamQuery(other) == cudaSuccess;
}

TEST_F(Waits, ACallWithATemporaryBufferWaitsForEveryStream) {
  ASSERT_NE(earn_held_memory(), nullptr);
  constexpr size_t count = 4 * mib;
  const device_buffer buffer(2 * count);
  byte* const first = buffer.at(0);
  byte* const last = first + count;
  const auto on = thrust::device;
  EXPECT_TRUE(waits_for_other_streams([&] { static_cast<void>(thrust::reduce(on, first, last, 0.0)); }));
  EXPECT_TRUE(waits_for_other_streams([&] { static_cast<void>(thrust::reduce(on, first, first)); }));
  EXPECT_TRUE(waits_for_other_streams([&] { static_cast<void>(thrust::count(on, first, first + 9, 1)); }));
  EXPECT_TRUE(waits_for_other_streams([&] { static_cast<void>(thrust::find(on, first, first + 9, 1)); }));
  EXPECT_TRUE(waits_for_other_streams([&] { static_cast<void>(thrust::max_element(on, first, last)); }));
  EXPECT_TRUE(waits_for_other_streams([&] { pool_serving(100); }));
  EXPECT_TRUE(waits_for_other_streams([&] { pool_serving(4 * mib); }));
  EXPECT_FALSE(waits_for_other_streams([&] { thrust::fill(on, first, last, 1); }));
}

}  // namespace
