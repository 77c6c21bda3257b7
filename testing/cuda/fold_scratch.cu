// The memory that is held between calls.
#include <testing/support/scratch.h>
#include <testing/support/streams.h>
#include <thrust/device_ptr.h>
#include <list>
#include <thread>

namespace scratch {

inline int mallocs = 0;

struct overloads_malloc : thrust::cuda::execution_policy<overloads_malloc> {};

inline void* malloc(overloads_malloc& /*policy*/, size_t bytes) {
  return ++mallocs, thrust::malloc(thrust::device, bytes).get();
}

}  // namespace scratch

namespace {

class Scratch : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (!IsSkipped()) {
      pool = earn_held_memory();
      ASSERT_EQ(pool == nullptr, held::is_under_sanitizer());
    }
  }

  static size_t bound_bytes() {
    size_t free_bytes = 0;
    size_t device_bytes = 0;
    require(cudaMemGetInfo(&free_bytes, &device_bytes));
    return device_bytes / 256;
  }

  cudaMemPool_t pool = nullptr;
};

TEST_F(Scratch, OnlyLargeRequestsWithinTheBoundArePooled) {
  EXPECT_EQ(pool_serving(2 * mib - 1), nullptr);
  EXPECT_EQ(keeps_byte(), !held::is_under_sanitizer());
  EXPECT_EQ(pool_serving(bound_bytes() / 2), pool);
  EXPECT_EQ(pool_serving(bound_bytes() + 1), nullptr);
  EXPECT_EQ(pool_serving(4 * mib, stock_device()), nullptr);
  EXPECT_TRUE(computes_rightly(thrust::device));
}

TEST_F(Scratch, WhatDoesNotFitThePoolComesFromCudaMalloc) {
  std::list<scratch_array<>> arrays;
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(pool_of(arrays.emplace_back(bound_bytes() / 3).data()), i < 2 ? pool : nullptr) << i;
  }
  EXPECT_LE(reserved_bytes(pool), bound_bytes());
  arrays.clear();
  EXPECT_EQ(pool_serving(bound_bytes() / 3), pool);
}

TEST_F(Scratch, ABufferThatTheProgramAsksForCanBeShared) {
  for (size_t request = 0; request != 2 * requests_to_earn_pool; ++request) {
    const auto buffer = thrust::get_temporary_buffer<std::uint8_t>(thrust::device, 8 * mib);
    cudaIpcMemHandle_t handle{};
    ASSERT_EQ(cudaIpcGetMemHandle(&handle, buffer.first.get()), cudaSuccess) << request;
    thrust::return_temporary_buffer(thrust::device, buffer.first, buffer.second);
  }
}

TEST_F(Scratch, AResultGoesStraightToAPage) {
  if (held::is_under_sanitizer()) {
    GTEST_SKIP() << "no page stays registered under compute-sanitizer";
  }
  held::held_memory& memory = *held::held_memory::current();
  const device_range<int> range(std::vector<int>{40, 2});
  EXPECT_EQ(thrust::reduce(thrust::device, range.first, range.last, 0.0), 42.0);
  auto slot = memory.borrow_slot();
  ASSERT_NE(slot, nullptr);
  EXPECT_EQ(*reinterpret_cast<const double*>(slot->page->bytes), 42.0);
  memory.return_slot(std::move(slot));
}

struct tallying_allocator {
  using value_type = char;
  int calls = 0;
  char* allocate(size_t bytes) {
    return ++calls, static_cast<char*>(thrust::malloc(thrust::device, bytes).get());
  }
  static void deallocate(char* memory, size_t /*bytes*/) { require(cudaFree(memory)); }
};

TEST_F(Scratch, APolicyKeepsItsOwnMemory) {
  tallying_allocator allocator;
  EXPECT_TRUE(computes_rightly(thrust::cuda::par(allocator), 10));
  EXPECT_EQ(allocator.calls, 3);
  EXPECT_EQ(pool_serving(4 * mib, thrust::cuda::par(allocator)), nullptr);
  scratch::mallocs = 0;
  EXPECT_TRUE(computes_rightly(scratch::overloads_malloc{}));
  EXPECT_EQ(scratch::mallocs, 3);
}

TEST_F(Scratch, ServesManyThreadsAndStreams) {
  std::vector<std::thread> threads;
  threads.reserve(12);
  for (int thread = 0; thread < 12; ++thread) {
    threads.emplace_back([thread] {
      const test_stream stream;
      const int count = 600'000 + thread;
      const auto policy = thrust::cuda::par.on(stream);
      for (int round = 0; round < 20; ++round) {
        scratch_array array(count * sizeof(int), policy);
        int* const first = reinterpret_cast<int*>(array.data());
        thrust::fill_n(policy, first, count, thread);
        ASSERT_EQ(thrust::reduce(policy, first, first + count, 0.0), thread * count);
        ASSERT_EQ(thrust::count(policy, first, first + count, thread), count);
        thrust::inclusive_scan(policy, first, first + count, first);
        ASSERT_EQ(thrust::reduce(policy, first + count - 1, first + count), thread * count);
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  EXPECT_LE(reserved_bytes(pool), bound_bytes());
}

// A file without the drop-in frees what one with it got, and the other way round.
TEST_F(Scratch, MayBeFreedByStock) {
  auto policy = thrust::device;
  thrust::detail::temporary_allocator<char, decltype(policy)> stock(policy);
  thrust::detail::no_throw_allocator<decltype(stock)> ours(stock);
  const auto pooled = ours.allocate(4 * mib);
  EXPECT_EQ(pool_of(pooled.get()), pool);
  stock.deallocate(pooled, 4 * mib);
  EXPECT_EQ(pool_serving(4 * mib), pool);
  const auto plain = stock.allocate(4 * mib);
  ours.deallocate(plain, 4 * mib);
  EXPECT_FALSE(held::is_in_device_memory(plain.get()));
}

TEST_F(Scratch, MayBeReturnedAfterItsStreamIsGone) {
  for (const size_t bytes : {100, 4'000'000}) {
    auto stream = std::make_unique<test_stream>();
    {
      const scratch_array array(bytes, thrust::cuda::par.on(*stream));
      stream.reset();
    }
    EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
  }
}

TEST_F(Scratch, MayBeReturnedDuringARelaxedCapture) {
  const test_stream stream;
  const auto policy = thrust::cuda::par.on(stream);
  for (const size_t bytes : {100, 4'000'000}) {
    {
      const scratch_array array(bytes, policy);
      require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    }
    pool_serving(bytes, policy);
    EXPECT_EQ(end_capture(stream), cudaSuccess);
  }
}

TEST_F(Scratch, FailureUnderAGlobalCaptureIsStocks) {
  const test_stream stream;
  const device_range<float> range(std::vector<float>(100, 1));
  const auto expect_refused = [&](auto call) {
    require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    std::thread([&] { EXPECT_THROW(call(), std::bad_alloc); }).join();
    EXPECT_EQ(end_capture(stream), cudaErrorStreamCaptureInvalidated);
  };
  expect_refused([] { pool_serving(4 * mib); });
  expect_refused([&] { static_cast<void>(thrust::reduce(thrust::device, range.first, range.last)); });
}

TEST_F(Scratch, SparesAnotherThreadsLocalCapture) {
  const test_stream stream;
  const device_range<float> range(std::vector<float>(100, 1));
  EXPECT_EQ(thrust::reduce(thrust::device, range.first, range.last), 100);
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  std::thread([&] {
    EXPECT_EQ(thrust::reduce(thrust::device, range.first, range.last), 100);
    EXPECT_EQ(pool_serving(4 * mib), pool);
  }).join();
  EXPECT_EQ(end_capture(stream), cudaSuccess);
}

TEST_F(Scratch, IsGivenUpBeforeAFailureOnAFullDevice) {
  const size_t idle_bytes = bound_bytes() / 2;
  std::vector<std::shared_ptr<void>> ballast{allocate_on_device(idle_bytes + 64 * mib)};
  require(cudaMemPoolTrimTo(pool, 0));
  for (size_t bytes = size_t{1} << 36U; bytes >= 2 * mib; bytes /= 2) {
    for (void* memory = nullptr; held::succeeded(cudaMalloc(&memory, bytes));) {
      ballast.emplace_back(memory, cudaFree);
    }
  }
  ballast.front().reset();
  EXPECT_EQ(pool_serving(idle_bytes), pool);
  EXPECT_NO_THROW(allocate_on_device(idle_bytes + 60 * mib));
  EXPECT_EQ(pool_serving(idle_bytes), pool);
  void* ordered = nullptr;
  require(cudaMallocAsync(&ordered, idle_bytes, nullptr));
  require(cudaFree(ordered));
  EXPECT_THROW(pool_serving(idle_bytes + 100 * mib), std::bad_alloc);
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
}

TEST_F(Scratch, EachDeviceHasItsOwn) {
  if (gpu_count() < 2 || pool == nullptr) {
    GTEST_SKIP() << "needs two GPUs, and their pools";
  }
  require(cudaSetDevice(1));
  EXPECT_NE(earn_held_memory(), pool);
  EXPECT_TRUE(computes_rightly(thrust::device));
  require(cudaSetDevice(0));
  EXPECT_EQ(pool_serving(4 * mib), pool);
}

TEST(ScratchSetting, IsASizeAsPeopleTypeIt) {
  EXPECT_EQ(held::scratch_bytes_from(""), std::nullopt);
  for (const char* const none : {"0", "off", "No", "0 MiB"}) {
    EXPECT_EQ(held::scratch_bytes_from(none), 0U) << none;
  }
  for (const char* const gib : {"1024", " 1024 ", "1024M", "1024 MiB", "1g", "1GB"}) {
    EXPECT_EQ(held::scratch_bytes_from(gib), 1024 * mib) << gib;
  }
  for (const std::string bad : {"-1", "16k", "1.5", "lots", "99999999999999999999"}) {
    EXPECT_TRUE(mentions(trace_of([&] { EXPECT_EQ(held::scratch_bytes_from(bad.c_str()), std::nullopt); }),
                         "ignoring THRUST_EXT_SCRATCH_MIB=\"" + bad + '"'));
  }
}

}  // namespace
