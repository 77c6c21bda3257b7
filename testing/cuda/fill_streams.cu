// What a fill on CUDA owes to streams, graphs, threads and kinds of memory.
#include <testing/support/streams.h>
#include <thrust/copy.h>
#include <thrust_ext/fill.h>
#include <thrust_ext/stock.h>

#include <stdexcept>
#include <thread>

namespace {

using CudaFill = OnDevice;

// Zero takes the memset path, where that is allowed.
constexpr int small_values[] = {0, 0x01020304};

TEST_F(CudaFill, OnlySmallFillsOfOneByteUseMemset) {
  const device_buffer buffer(1 << 16);
  const auto trace_fill = [&](size_t count, int value) {
    return trace_of([&] { thrust::fill_n(thrust::device, buffer.at<int>(0), count, value); });
  };
  EXPECT_TRUE(mentions(trace_fill(1024, 0), "path=memset"));
  EXPECT_TRUE(mentions(trace_fill(100, -1), "path=memset"));
  EXPECT_TRUE(mentions(trace_fill(100, 1), "path=wide"));
  EXPECT_TRUE(mentions(trace_fill(1025, 0), "path=wide"));
}

TEST_F(CudaFill, PinnedAndManagedMemoryAreCompleteOnReturn) {
  constexpr size_t bytes = size_t{64} << 20;
  byte* pinned = nullptr;
  byte* managed = nullptr;
  require(cudaMallocHost(&pinned, bytes));
  require(cudaMallocManaged(&managed, bytes));
  for (byte* const memory : {pinned, managed}) {
    thrust::fill_n(thrust::cuda::par, memory, bytes, byte{7});
    EXPECT_EQ(memory[bytes - 1], 7);
    EXPECT_EQ(static_cast<size_t>(std::count(memory, memory + bytes, 7)), bytes);
    EXPECT_TRUE(
        mentions(trace_of([&] { thrust::fill_n(thrust::cuda::par, memory, 100, byte{0}); }), "path=wide"));
    EXPECT_EQ(std::count(memory, memory + 200, 0), 100);
  }
  require(cudaFreeHost(pinned));
  require(cudaFree(managed));
}

template <class Policy>
void expect_ordered_on_stream(const Policy& policy, bool waits) {
  const test_stream stream;
  const device_buffer buffer(4000);
  for (const int value : small_values) {
    thrust::fill_n(thrust::device, buffer.at<int>(0), 1000, 9);  // Loading a kernel may wait for the GPU.
    start_slow_kernel(stream, buffer.at<int>(0), 1000, 5);
    thrust::fill_n(policy.on(stream), buffer.at<int>(0), 1000, value);
    EXPECT_EQ(cudaStreamQuery(stream), waits ? cudaSuccess : cudaErrorNotReady);
    EXPECT_EQ(read_elements(buffer.at<int>(0), 1000), std::vector<int>(1000, value));
  }
}

TEST_F(CudaFill, ParFollowsItsStreamAndWaits) {
  expect_ordered_on_stream(thrust::cuda::par, true);
  expect_ordered_on_stream(thrust_ext::cuda::par, true);
}

TEST_F(CudaFill, ParNosyncFollowsItsStreamAndDoesNotWait) {
  expect_ordered_on_stream(thrust::cuda::par_nosync, false);
  expect_ordered_on_stream(thrust_ext::cuda::par_nosync, false);
}

TEST_F(CudaFill, StockFollowsTheStreamAndWaitsAsItsPolicyDoes) {
  const test_stream stream;
  const device_buffer buffer(4);
  const auto waits = [&](const auto& policy) {
    thrust::fill_n(policy, buffer.at<int>(0), 1, 9);  // Loading a kernel may wait for the GPU.
    start_slow_kernel(stream, buffer.at<int>(0), 1, 5);
    thrust::fill_n(policy, buffer.at<int>(0), 1, 6);
    const bool idle = cudaStreamQuery(stream) == cudaSuccess;
    EXPECT_EQ(read_elements(buffer.at<int>(0), 1)[0], 6);
    return idle;
  };
  EXPECT_TRUE(waits(thrust_ext::stock(thrust::cuda::par.on(stream))));
  EXPECT_FALSE(waits(thrust_ext::stock(thrust::cuda::par_nosync.on(stream))));
}

TEST_F(CudaFill, AnEmptyFillWaitsOnlyIfStockDoes) {
  const device_buffer buffer(4);
  const auto waits = [&](const auto& policy) {
    cudaStream_t stream = thrust::cuda_cub::default_stream();
    start_slow_kernel(stream, buffer.at<int>(0), 1, 5);
    thrust::fill_n(policy, buffer.at<int>(0), 0, 1);
    const bool idle = cudaStreamQuery(stream) == cudaSuccess;
    require(cudaDeviceSynchronize());
    return idle;
  };
  waits(stock_device());  // Stock's first call may load kernels.
  EXPECT_EQ(waits(thrust::device), waits(stock_device()));
}

TEST_F(CudaFill, AGraphKeepsATemporaryValueInOneNode) {
  const test_stream stream;
  device_buffer buffer(3010);
  const captured_graph graph(stream, [&] {
    thrust::fill_n(thrust::cuda::par_nosync.on(stream), buffer.at<blob<3>>(1), 1001,
                   distinct_bytes<blob<3>>());
  });
  EXPECT_EQ(graph.nodes(), 1U);
  byte_vector model(buffer.size(), guard_byte);
  model_fill(model, 1, 1001, distinct_bytes<blob<3>>());
  for (int replay = 0; replay < 3; ++replay) {
    buffer.reset();
    graph.replay();
    EXPECT_TRUE(same_bytes(buffer.read(), model));
  }
}

TEST_F(CudaFill, AGraphOfZerosUpdatesToAnyValue) {
  const test_stream stream;
  const device_buffer buffer(400);
  const auto capture = [&](int value) {
    return captured_graph(
        stream, [&] { thrust::fill_n(thrust::cuda::par_nosync.on(stream), buffer.at<int>(0), 100, value); });
  };
  captured_graph graph = capture(0);
  graph.update_to(capture(0x01020304));
  graph.replay();
  EXPECT_EQ(read_elements(buffer.at<int>(0), 100), std::vector<int>(100, 0x01020304));
}

TEST_F(CudaFill, AGraphHasTheEdgesThatStocksHas) {
  const test_stream stream;
  const device_buffer buffer(400);
  const auto edges_of = [&](const auto& policy) {
    return captured_graph(stream,
                          [&] {
                            thrust::fill_n(policy, buffer.at<int>(0), 100, 1);
                            thrust::fill_n(policy, buffer.at<int>(0), 100, 2);
                          })
        .query_plain_edges();
  };
  const auto policy = thrust::cuda::par_nosync.on(stream);
  EXPECT_EQ(edges_of(policy), edges_of(thrust_ext::stock(policy)));
}

TEST_F(CudaFill, AnUnreadFailureIsThrownAsOnStock) {
  const device_buffer buffer(400);
  const auto error_of = [&](const auto& policy, int value) {
    write_late<<<0, 0>>>(buffer.at<int>(0), 0, 0);
    try {
      thrust::fill_n(policy, buffer.at<int>(0), 100, value);
    } catch (const thrust::system_error& error) {
      return std::pair{error.code().value(), std::string(error.what())};
    }
    return std::pair{0, std::string("nothing was thrown")};
  };
  for (const int value : small_values) {
    const auto [code, message] = error_of(thrust::cuda::par_nosync, value);
    EXPECT_TRUE(mentions(message, "an earlier CUDA call failed with cudaErrorInvalid"));
    EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
    EXPECT_EQ(code, error_of(thrust_ext::stock(thrust::cuda::par_nosync), value).first);
  }
}

TEST_F(CudaFill, WorksAsAThreadsFirstCall) {
  const device_buffer buffer(400);
  for (const int value : small_values) {
    std::thread([&] { thrust::fill_n(thrust::device, buffer.at<int>(0), 100, value); }).join();
    EXPECT_EQ(read_elements(buffer.at<int>(0), 100), std::vector<int>(100, value));
  }
}

// Waiting for a stream under capture is an error that leaves the context usable.
TEST_F(CudaFill, FailuresThrowSystemErrorAndAreCleared) {
  const test_stream stream;
  const device_buffer buffer(400);
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_THROW(thrust::fill_n(thrust::cuda::par.on(stream), buffer.at<int>(0), 100, 1), thrust::system_error);
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  cudaGetLastError();
}

TEST(CudaFillWithoutGpu, ThrowsSystemError) {
  if (has_device()) {
    GTEST_SKIP() << "there is a GPU";
  }
  int unreachable = 1;
  EXPECT_THROW(thrust::fill_n(thrust::device, &unreachable, 1, 0), thrust::system_error);
  EXPECT_THROW(thrust::fill_n(thrust::device, &unreachable, 1, 2), thrust::system_error);
  EXPECT_EQ(unreachable, 1);
}

TEST(CudaFailures, NegativeCountsThrowAsOnStock) {
  short* const to = nullptr;
  const signed char* const from = nullptr;
  const auto expect_errors = [=](const auto& policy) {
    EXPECT_THROW(thrust::fill_n(policy, to, -5, 1), std::runtime_error);
    EXPECT_THROW(thrust::uninitialized_fill_n(policy, to, -5, 1), std::runtime_error);
    EXPECT_THROW(thrust::copy_n(policy, from, -5, to), std::runtime_error);
  };
  expect_errors(thrust_ext::stock(thrust::device));
  expect_errors(thrust::device);
  cudaGetLastError();
}

__global__ void fill_in_kernel(int* out) {
  thrust::fill(thrust::seq, out, out + 2, 1);
  int* const next = thrust::fill_n(thrust::device, out + 2, 2, 2);
  thrust::uninitialized_fill_n(thrust::device, next, 1, 3);
  thrust::fill_n(thrust_ext::device, out + 5, 1, 4);
}

TEST_F(CudaFill, WorksInDeviceCode) {
  const device_buffer buffer(24);
  fill_in_kernel<<<1, 1>>>(buffer.at<int>(0));
  EXPECT_EQ(read_elements(buffer.at<int>(0), 6), (std::vector<int>{1, 1, 2, 2, 3, 4}));
}

template <size_t WordBytes, class T>
void expect_word_width_exact(const T& value) {
  namespace detail = thrust_ext::detail;
  constexpr size_t count = 100'003;
  const device_buffer buffer(count * sizeof(T) + 64);
  detail::cuda::launch<detail::cuda::fill_kernel>(
      detail::cuda::fill_plan<detail::period_of<T>, WordBytes>(buffer.at(3), count * sizeof(T),
                                                               detail::cuda::make_word_pattern(value)),
      nullptr);
  byte_vector model(buffer.size(), guard_byte);
  model_fill(model, 3, count, value);
  EXPECT_TRUE(same_bytes(buffer.read(), model)) << WordBytes << "-byte words";
}

TEST_F(CudaFill, EveryWordWidthIsExact) {
  for_each_type<blob<8>, blob<7>>([](auto type) {
    const auto value = distinct_bytes<decltype(type)>();
    expect_word_width_exact<4>(value);
    expect_word_width_exact<8>(value);
    expect_word_width_exact<16>(value);
  });
}

}  // namespace
