// The memory that is held between calls.
#include <cuda.h>
#include <testing/support/ranges.h>
#include <testing/support/streams.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/memory.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

#include <thread>

namespace scratch {

inline int mallocs = 0;

struct overloads_malloc : thrust::cuda::execution_policy<overloads_malloc> {};
inline void* malloc(overloads_malloc& /*policy*/, size_t bytes) {
  return ++mallocs, thrust::malloc(thrust::device, bytes).get();
}

}  // namespace scratch

namespace {

namespace held = thrust_ext::detail::cuda;
using held_blocks = held::held_memory<held::device_blocks>;
constexpr size_t mib = size_t{1} << 20U;

static_assert(held::buffer_id_attribute == CU_POINTER_ATTRIBUTE_BUFFER_ID);

size_t held_bytes() {
  return held_blocks::instance().held_bytes();
}

// It sets the limit, so that compute-sanitizer sees held memory in use too.
class Scratch : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (!IsSkipped()) {
      held_blocks::instance().release_idle();
    }
  }
  ~Scratch() override { limit_ = real_limit_; }

 private:
  size_t& limit_ = held::scratch_limit_bytes();
  size_t real_limit_ = std::exchange(limit_, 16 * mib);
};

// Which allocation serves a request that is returned at once.
template <class Policy = decltype(thrust::device)>
unsigned long long allocation_for(size_t bytes, const Policy& policy = thrust::device) {
  const auto buffer = thrust::get_temporary_buffer<char>(policy, static_cast<std::ptrdiff_t>(bytes));
  const unsigned long long id = held::allocation_id(buffer.first.get());
  thrust::return_temporary_buffer(policy, buffer.first, buffer.second);
  return id;
}

// A scan, a count and a sum of `count` ones, each of which needs scratch.
template <class Policy>
bool computes_rightly(const Policy& policy, int count = 100'000) {
  const device_range<int> range(std::vector<int>(static_cast<size_t>(count), 1));
  const bool sums = thrust::reduce(policy, range.first, range.last, 0.0) == count;
  thrust::inclusive_scan(policy, range.first, range.last, range.first);
  return sums && thrust::count(policy, range.first, range.last, count) == 1;
}

TEST_F(Scratch, IsReusedWithinItsBound) {
  EXPECT_EQ(allocation_for(100), allocation_for(mib));
  EXPECT_EQ(held_bytes(), 2 * mib);
  for (size_t bytes = mib; bytes <= 16 * mib; bytes += mib) {
    EXPECT_EQ(allocation_for(bytes), allocation_for(bytes));
    EXPECT_LE(held_bytes(), 16 * mib);
  }
  EXPECT_NE(allocation_for(16 * mib + 1), allocation_for(16 * mib + 1));
  EXPECT_EQ(held_bytes(), 16 * mib);
}

TEST_F(Scratch, ServesStocksAlgorithmsButNotTheStockPolicy) {
  EXPECT_NE(allocation_for(100, stock_device()), allocation_for(100, stock_device()));
  EXPECT_EQ(held_bytes(), 0U);
  thrust::device_vector<int> ones(100'000, 1);
  thrust::inclusive_scan(ones.begin(), ones.end(), ones.begin());
  EXPECT_EQ(held_bytes(), 2 * mib);
  EXPECT_EQ(ones.back(), 100'000);
}

TEST_F(Scratch, ALimitOfZeroHoldsNothing) {
  held::scratch_limit_bytes() = 0;
  held::held_memory<held::mapped_pages>::instance().release_idle();
  EXPECT_TRUE(computes_rightly(thrust::device));
  EXPECT_TRUE(computes_rightly(thrust::device, 10));
  EXPECT_EQ(held_bytes() + held::held_memory<held::mapped_pages>::instance().held_bytes(), 0U);
}

TEST_F(Scratch, ResultsShareOnePage) {
  auto& pages = held::held_memory<held::mapped_pages>::instance();
  pages.release_idle();
  EXPECT_TRUE(computes_rightly(thrust::device));
  EXPECT_EQ(pages.held_bytes(), held::result_page_bytes);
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
  scratch::mallocs = 0;
  EXPECT_TRUE(computes_rightly(scratch::overloads_malloc{}));
  EXPECT_EQ(scratch::mallocs, 3);
  EXPECT_EQ(held_bytes(), 0U);
}

TEST_F(Scratch, ReturningItWaitsForTheStream) {
  const test_stream stream;
  const auto policy = thrust::cuda::par.on(stream);
  const auto buffer = thrust::get_temporary_buffer<int>(policy, 1000);
  start_slow_kernel(stream, buffer.first.get(), 1000, 1);
  thrust::return_temporary_buffer(policy, buffer.first, buffer.second);
  EXPECT_EQ(cudaStreamQuery(stream), cudaSuccess);
}

TEST_F(Scratch, ServesManyThreadsAndStreams) {
  std::vector<std::thread> threads;
  threads.reserve(12);
  for (int thread = 0; thread < 12; ++thread) {
    threads.emplace_back([thread] {
      const test_stream stream;
      const int count = 50'000 + thread;
      const device_range<int> range(std::vector<int>(static_cast<size_t>(count), thread));
      const device_range<int> sums(std::vector<int>(static_cast<size_t>(count), 0));
      const auto policy = thrust::cuda::par.on(stream);
      for (int round = 0; round < 50; ++round) {
        thrust::inclusive_scan(policy, range.first, range.last, sums.first);
        ASSERT_EQ(thrust::reduce(policy, sums.last - 1, sums.last), thread * count);
        ASSERT_EQ(thrust::reduce(policy, range.first, range.last, 0.0), thread * count);
        ASSERT_EQ(thrust::count(policy, range.first, range.last, thread), count);
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  EXPECT_LE(held_bytes(), 16 * mib);
}

// A file without the drop-in frees what one with it got, and the other way round.
TEST_F(Scratch, MayBeFreedByStock) {
  const auto ours = thrust::get_temporary_buffer<char>(thrust::device, 100);
  require(cudaFree(ours.first.get()));
  const auto stocks = thrust::malloc<char>(thrust::device, 2 * mib);
  thrust::return_temporary_buffer(thrust::device, stocks, 2 * mib);
  EXPECT_EQ(held::allocation_id(stocks.get()), 0U);
  EXPECT_EQ(held_bytes(), 0U);
}

TEST_F(Scratch, FailureUnderCaptureIsStocks) {
  const test_stream stream;
  EXPECT_TRUE(computes_rightly(thrust::device));
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_THROW(allocation_for(100, thrust::cuda::par.on(stream)), std::bad_alloc);
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  static_cast<void>(cudaGetLastError());
}

TEST_F(Scratch, FailureOnAFullDeviceReleasesIt) {
  EXPECT_NE(allocation_for(16 * mib), 0U);
  std::vector<std::shared_ptr<void>> ballast{allocate_on_device(4 * mib)};
  for (size_t bytes = size_t{1} << 36U; bytes >= 2 * mib; bytes /= 2) {
    for (void* memory = nullptr; held::succeeded(cudaMalloc(&memory, bytes));) {
      ballast.emplace_back(memory, cudaFree);
    }
  }
  ballast.front().reset();
  EXPECT_NE(allocation_for(18 * mib), 0U);
  EXPECT_EQ(held_bytes(), 0U);
  EXPECT_THROW(allocation_for(100 * mib), std::bad_alloc);
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
}

TEST_F(Scratch, EachDeviceHasItsOwn) {
  if (gpu_count() < 2) {
    GTEST_SKIP() << "needs two GPUs";
  }
  const unsigned long long first = allocation_for(100);
  require(cudaSetDevice(1));
  EXPECT_NE(allocation_for(100), first);
  EXPECT_TRUE(computes_rightly(thrust::device));
  require(cudaSetDevice(0));
  EXPECT_EQ(allocation_for(100), first);
}

TEST(ScratchSetting, IsAWholeNumberOfMib) {
  EXPECT_EQ(held::scratch_limit_from(nullptr), 16 * mib);
  EXPECT_EQ(held::scratch_limit_from(""), 16 * mib);
  EXPECT_EQ(held::scratch_limit_from("0"), 0U);
  EXPECT_EQ(held::scratch_limit_from("4096"), 4096 * mib);
  for (const std::string bad : {"-1", "16M", "1.5", " 8", "off", "99999999999999999999"}) {
    EXPECT_TRUE(mentions(refusal_of([&] { return held::scratch_limit_from(bad.c_str()); }),
                         "THRUST_EXT_SCRATCH_MIB is \"" + bad + '"'));
  }
}

// Each of these runs in a process of its own, which must end with status 0.
class ScratchProcess : public OnDevice {
 protected:
  static void expect_success(bool (*program)()) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(std::exit(program() ? 0 : 1), testing::ExitedWithCode(0), "");
  }
};

bool computes_across_resets() {
  bool is_right = true;
  for (int round = 0; round < 3; ++round) {
    {
      // It may take the address of a block that the reset freed.
      const device_buffer bystander(2 * mib);
      is_right = is_right && computes_rightly(thrust::device) &&
                 bystander.read() == byte_vector(2 * mib, guard_byte);
    }
    require(cudaDeviceReset());
  }
  return is_right;
}

TEST_F(ScratchProcess, SurvivesResets) {
  expect_success(computes_across_resets);
}

TEST_F(ScratchProcess, ServesCallsDuringExit) {
  expect_success([] {
    require(cudaFree(nullptr));
    return std::atexit([] { std::_Exit(computes_rightly(thrust::device) ? 0 : 2); }) == 0 &&
           computes_rightly(thrust::device);
  });
}

TEST_F(ScratchProcess, ABadSettingThrowsBeforeAnythingIsWritten) {
  expect_success([] {
    setenv("THRUST_EXT_SCRATCH_MIB", "lots", 1);
    const device_range<int> ones(std::vector<int>(100, 1));
    return mentions(refusal_of([&] {
                      return thrust::inclusive_scan(thrust::device, ones.first, ones.last, ones.first);
                    }),
                    "\"lots\"") &&
           read_elements(ones.first, 100) == std::vector<int>(100, 1);
  });
}

// testing/sanitize_gpu runs this one alone, with the leak check.
TEST_F(ScratchProcess, DISABLED_LeavesNoLeakAtResetOrExit) {
  EXPECT_TRUE(computes_across_resets());
  EXPECT_TRUE(computes_rightly(thrust::device));
}

}  // namespace
