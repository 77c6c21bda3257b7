// Vectors that come and go within a scope, and THRUST_EXT_NOSYNC.
#include <sys/wait.h>
#include <testing/support/scratch.h>
#include <testing/support/streams.h>
#include <thrust/device_vector.h>
#include <thrust/universal_vector.h>
#include <thrust_ext/nosync.h>
#include <unistd.h>

#include <thread>

namespace {

namespace process = thrust_ext::detail::process;
using ints = thrust::device_vector<int>;

class KeptBlocks : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (held::is_under_sanitizer()) {
      GTEST_SKIP() << "nothing is kept under compute-sanitizer";
    }
  }
};

size_t kept_bytes() {
  size_t bytes = 0;
  for (size_t i = 0; i != process::kept_blocks.count; ++i) {
    bytes += process::kept_blocks.oldest_first[i].bytes;
  }
  return bytes;
}

bool is_allocated(const void* address) {
  return held::is_in_device_memory(address);
}

const int* address_of_new(size_t count) {
  return ints(count).data().get();
}

TEST_F(KeptBlocks, LetAVectorComeAndGoWithoutAWait) {
  EXPECT_TRUE(outlasts_kernel([] { address_of_new(1'000'000); }));
  const thrust_ext::nosync_scope scope;
  EXPECT_FALSE(outlasts_kernel([] { address_of_new(1'000'000); }));
  EXPECT_FALSE(outlasts_kernel([] { address_of_new(3); }));
  EXPECT_FALSE(outlasts_kernel([] { pool_serving(100); }));
  EXPECT_TRUE(outlasts_kernel([] { const thrust::universal_vector<int> visible(100); }));
}

TEST_F(KeptBlocks, ReachTheNextVectorAfterTheLastOnesWork) {
  const thrust_ext::nosync_scope scope;
  const int* old_block = nullptr;
  {
    ints old(5000);
    old_block = old.data().get();
    start_slow_kernel(nullptr, old.data().get(), old.size(), 42);
  }
  const ints next(4900, 7);
  EXPECT_EQ(next.data().get(), old_block);
  EXPECT_EQ(read_elements(next.data().get(), next.size()), std::vector<int>(4900, 7));
}

TEST_F(KeptBlocks, GoOnlyToAVectorThatFitsOnTheSameThread) {
  const thrust_ext::nosync_scope scope;
  const int* const block = address_of_new(1'000'000);
  EXPECT_NE(address_of_new(1'000'001), block);
  EXPECT_NE(address_of_new(500'000), block);
  std::thread([=] {
    const thrust_ext::nosync_scope others;
    EXPECT_NE(address_of_new(1'000'000), block);
  }).join();
  const test_stream stream;
  thrust::device_allocator<char> allocator;
  auto own = thrust::cuda::par(allocator).on(stream);
  EXPECT_NE(static_cast<const void*>(scratch_array<decltype(own)>(4'000'000, own).data()), block);
  EXPECT_EQ(address_of_new(1'000'000), block);
}

TEST_F(KeptBlocks, AreCudaMallocsOwn) {
  const thrust_ext::nosync_scope scope;
  const int* const block = address_of_new(2 * mib);
  int* const again = thrust::device_allocator<int>().allocate(2 * mib).get();
  cudaIpcMemHandle_t handle{};
  EXPECT_EQ(again, block);
  EXPECT_EQ(cudaIpcGetMemHandle(&handle, again), cudaSuccess);
  EXPECT_EQ(cudaFree(again), cudaSuccess);
}

TEST_F(KeptBlocks, AreFreedWhenTheLastScopeEnds) {
  const int* block = nullptr;
  {
    const thrust_ext::nosync_scope outer;
    {
      const thrust_ext::nosync_scope inner;
      block = address_of_new(2 * mib);
    }
    EXPECT_TRUE(is_allocated(block));
  }
  EXPECT_FALSE(is_allocated(block));
  EXPECT_EQ(kept_bytes(), 0U);
}

TEST_F(KeptBlocks, StayWithinTheBoundTogetherWithThePool) {
  const thrust_ext::nosync_scope scope;
  std::mt19937 random(36);
  const size_t bound = held::max_held_bytes();
  cudaMemPool_t pool = earn_held_memory();
  for (int step = 0; step != 1500; ++step) {
    const size_t bytes = 4 + random() % (step % 5 == 0 ? bound / 3 : mib);
    step % 50 == 0 ? static_cast<void>(pool_serving(bytes)) : static_cast<void>(address_of_new(bytes / 4));
    ASSERT_LE(kept_bytes() + reserved_bytes(pool), bound);
  }
  EXPECT_GT(kept_bytes(), 0U);
}

TEST_F(KeptBlocks, AreFreedWhenAnAllocationFails) {
  const thrust_ext::nosync_scope scope;
  const int* const block = address_of_new(2 * mib);
  EXPECT_THROW(static_cast<void>(thrust::device_allocator<char>().allocate(size_t{1} << 45U)),
               std::bad_alloc);
  EXPECT_FALSE(is_allocated(block));
}

TEST_F(KeptBlocks, AreNeverAnotherContexts) {
  std::optional<ints> foreign;
  const own_context context(own_context::kind::plain);
  const thrust_ext::nosync_scope scope;
  address_of_new(1000);
  foreign.emplace(1000);
  const auto primary = held::enter_primary(0);
  foreign.reset();
  EXPECT_EQ(kept_bytes(), 0U);
}

using SwitchedProcess = InAProcess;

void switch_on() {
  setenv("THRUST_EXT_NOSYNC", "Yes", 1);
  process::switches = process::read_switches();
}

TEST_F(SwitchedProcess, SkipsTheWaitsOfEveryThread) {
  expect_success([] {
    switch_on();
    const auto waits = [] { return outlasts_kernel([] { address_of_new(1000); }); };
    bool other_waits = true;
    std::thread([&] { other_waits = waits(); }).join();
    thrust::universal_vector<int> visible(1000);
    return !waits() && !other_waits &&
           outlasts_kernel([&] { thrust::fill(visible.begin(), visible.end(), 0x101); }) &&
           computes_rightly(thrust::device);
  });
}

TEST_F(SwitchedProcess, WaitsAtExit) {
  expect_success([] {
    static volatile int* late = nullptr;
    require(cudaMallocHost(const_cast<int**>(&late), sizeof(int)));
    *late = 0;
    const bool checks = std::atexit([] { std::_Exit(*late == 42 ? 0 : 2); }) == 0;
    switch_on();
    address_of_new(1000);
    start_slow_kernel(nullptr, const_cast<int*>(late), 1, 42);
    return checks && *late == 0;
  });
}

TEST_F(SwitchedProcess, NamesAFailureAtExit) {
  expect_success(
      [] {
        switch_on();
        address_of_new(1000);
        fail<><<<1, 1>>>();
        return true;
      },
      "failed to finish the work that THRUST_EXT_NOSYNC");
}

TEST_F(SwitchedProcess, SurvivesAResetAndAFork) {
  expect_success(
      [] {
        switch_on();
        address_of_new(mib);
        require(cudaDeviceReset());
        const device_buffer bystander(4 * mib);
        const bool is_apart = address_of_new(mib) != bystander.at<int>(0) &&
                              bystander.read() == byte_vector(4 * mib, guard_byte);
        int status = 1;
        if (const pid_t child = fork(); child == 0) {
          std::exit(0);
        } else {
          waitpid(child, &status, 0);
        }
        return is_apart && status == 0 && computes_rightly(thrust::device);
      },
      "^$");
}

}  // namespace
