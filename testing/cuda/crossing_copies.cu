// Long copies between pageable memory and the card.
#include <sys/wait.h>
#include <testing/support/counted_calls.h>
#include <testing/support/scratch.h>
#include <testing/support/streams.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <unistd.h>

#include <filesystem>
#include <numeric>
#include <thread>

namespace {

constexpr size_t long_count = held::min_staged_bytes / sizeof(int) + 12'345;

template <class T, class Policy = thrust::device_system_tag>
void upload(T* to, const T* from, size_t count, const Policy& policy = {}) {
  thrust::detail::two_system_copy(thrust::host_system_tag{}, policy, from, from + count, to);
}

template <class T, class Policy = thrust::device_system_tag>
void download(T* to, const T* from, size_t count, const Policy& policy = {}) {
  thrust::detail::two_system_copy(policy, thrust::host_system_tag{}, from, from + count, to);
}

bool is_staged(const std::function<void()>& copy) {
  return mentions(trace_of(copy), "path=staged");
}

bool stages_an_upload(size_t count = long_count) {
  const std::vector<int> sevens(count, 7);
  const device_buffer buffer(count * sizeof(int));
  const bool staged = is_staged([&] { upload(buffer.at<int>(0), sevens.data(), count); });
  EXPECT_TRUE(read_elements(buffer.at<int>(0), count) == sevens);
  return staged;
}

bool earns_staging() {
  return stages_an_upload(held::bytes_to_earn_staging / sizeof(int) + 1);
}

class Transfers : public InAProcess {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (!IsSkipped() && held::staging_threads() < held::min_staging_threads) {
      GTEST_SKIP() << "too few cores";
    }
  }
};
using TransfersInAProcess = Transfers;

// Under compute-sanitizer, each copy must earn the buffer anew.
void earn_and_expect_staged(const std::function<void()>& copy) {
  ASSERT_TRUE(earns_staging());
  EXPECT_EQ(is_staged(copy), !held::is_under_sanitizer());
}

TEST_F(Transfers, OfOddSizesAndAddressesSpareTheirNeighbours) {
  std::mt19937 random(36);
  for (const size_t edge :
       {held::min_staged_bytes, 11 * held::staged_chunk_bytes - 1, 37 * mib, held::bytes_to_earn_staging}) {
    const size_t bytes = edge + (edge % mib == 0 ? 1 + random() % 99'999 : 0);
    const size_t on_card = 1 + random() % 300;
    const size_t on_host = 1 + random() % 5000;
    byte_vector source(on_host + bytes);
    std::generate(source.begin(), source.end(), [&] { return static_cast<byte>(random()); });
    const byte* const first = source.data() + on_host;

    const device_buffer card(on_card + bytes + 999);
    byte_vector expected(card.size(), guard_byte);
    std::copy_n(first, bytes, expected.data() + on_card);
    byte_vector back(card.size(), guard_byte);
    ASSERT_TRUE(earns_staging());
    const bool is_earned = !held::is_under_sanitizer() || bytes > held::bytes_to_earn_staging;
    EXPECT_EQ(is_staged([&] { thrust::copy_n(first, bytes, thrust::device_pointer_cast(card.at(on_card))); }),
              is_earned);
    EXPECT_TRUE(same_bytes(card.read(), expected));
    EXPECT_EQ(is_staged([&] {
                thrust::copy_n(thrust::device_pointer_cast(card.at(on_card)), bytes, back.data() + on_card);
              }),
              is_earned);
    EXPECT_TRUE(same_bytes(back, expected));
  }
}

TEST_F(Transfers, ServeTheConstructionAndAssignmentOfVectors) {
  std::vector<int> numbers(long_count);
  std::iota(numbers.begin(), numbers.end(), 0);
  thrust::device_vector<int> card;
  thrust::host_vector<int> host;
  earn_and_expect_staged([&] { thrust::device_vector<int>(numbers).swap(card); });
  earn_and_expect_staged([&] { thrust::host_vector<int>(card).swap(host); });
  EXPECT_TRUE(std::equal(numbers.begin(), numbers.end(), host.begin()));
  std::reverse(host.begin(), host.end());
  earn_and_expect_staged([&] { card = host; });
  std::fill(host.begin(), host.end(), 0);
  earn_and_expect_staged([&] { host = card; });
  EXPECT_TRUE(std::equal(numbers.rbegin(), numbers.rend(), host.begin()));
}

TEST_F(Transfers, ReachPast32Bits) {
  constexpr size_t count = (size_t{1} << 29U) + 777;
  std::vector<std::uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  const device_buffer card(count * 8);
  earn_and_expect_staged([&] { upload(card.at<std::uint64_t>(0), numbers.data(), count); });
  EXPECT_EQ(read_elements(card.at<std::uint64_t>(8 * (count - 1)), 1)[0], count - 1);
  std::fill(numbers.begin(), numbers.end(), 1);
  earn_and_expect_staged([&] { download(numbers.data(), card.at<std::uint64_t>(0), count); });
  size_t next = 0;
  EXPECT_TRUE(
      std::all_of(numbers.begin(), numbers.end(), [&](std::uint64_t each) { return each == next++; }));
}

TEST_F(Transfers, FollowTheirStream) {
  const test_stream other;
  const device_buffer card(long_count * sizeof(int));
  int* const first = card.at<int>(0);
  std::vector<int> host(long_count);
  int value = 0;
  ASSERT_TRUE(earns_staging());
  for (cudaStream_t stream : {cudaStream_t{other}, cudaStreamLegacy, cudaStreamPerThread}) {
    start_slow_kernel(stream, first, long_count, ++value);
    EXPECT_TRUE(is_staged([&] { download(host.data(), first, long_count, thrust::cuda::par.on(stream)); }));
    EXPECT_TRUE(host == std::vector<int>(long_count, value));
    start_slow_kernel(stream, first, long_count, -1);
    EXPECT_TRUE(
        is_staged([&] { upload(first, host.data(), long_count, thrust::cuda::par_nosync.on(stream)); }));
    EXPECT_EQ(cudaStreamQuery(stream), cudaSuccess);
    EXPECT_TRUE(read_elements(first, long_count) == host);
  }
}

TEST_F(Transfers, OfOtherMemoryOrInACaptureAreStocks) {
  ASSERT_TRUE(earns_staging());
  constexpr size_t bytes = long_count * sizeof(int);
  const std::vector<int> pageable(long_count, 3);
  const device_buffer card(bytes);
  int* pinned = nullptr;
  int* managed = nullptr;
  require(cudaMallocHost(&pinned, bytes));
  require(cudaMallocManaged(&managed, bytes));
  EXPECT_FALSE(is_staged([&] { upload(managed, pageable.data(), long_count); }));
  EXPECT_FALSE(is_staged([&] { upload(card.at<int>(0), managed, long_count); }));
  EXPECT_FALSE(is_staged([&] { download(pinned, card.at<int>(0), long_count); }));
  EXPECT_EQ(pinned[long_count - 1], 3);
  EXPECT_FALSE(stages_an_upload(held::min_staged_bytes / sizeof(int) - 1));
  require(cudaFreeHost(pinned));
  require(cudaFree(managed));

  const test_stream stream;
  const held::transfer copy{card.at(0), reinterpret_cast<const byte*>(pageable.data()),
                            bytes,      cudaMemcpyHostToDevice,
                            stream,     nullptr};
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_EQ(held::why_not_staged(copy), thrust_ext::detail::reason::policy);
  EXPECT_EQ(end_capture(stream), cudaSuccess);
}

TEST_F(Transfers, OfManyThreadsAtOnceAreRight) {
  ASSERT_TRUE(earns_staging());
  std::vector<std::thread> callers(6);
  EXPECT_TRUE(is_staged([&] {
    for (size_t i = 0; i != callers.size(); ++i) {
      callers[i] = std::thread([i] {
        for (int round = 0; round != 5; ++round) {
          const thrust::host_vector<int> own(long_count + i, static_cast<int>(i) * 10 + round);
          EXPECT_TRUE(thrust::host_vector<int>(thrust::device_vector<int>(own)) == own);
        }
      });
    }
    std::for_each(callers.begin(), callers.end(), std::mem_fn(&std::thread::join));
  }));
}

std::ptrdiff_t threads_of_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

bool binds_to(int cores) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  for (int core = 0; CPU_COUNT(&allowed) > cores; ++core) {
    CPU_CLR(core, &allowed);
  }
  return sched_setaffinity(0, sizeof(allowed), &allowed) == 0;
}

TEST_F(TransfersInAProcess, UseOnlyTheThreadsThatTheyMayAndKeepNone) {
  expect_success([] {
    const bool is_earned = earns_staging() && binds_to(4);
    const std::ptrdiff_t before = threads_of_process();
    counted.reset();
    const bool uses_four = stages_an_upload() && counted.threads == 3;
    usleep(100'000);  // A thread that has been joined stays listed for a moment.
    counted.most_threads = 4;
    const bool survives_refusal = threads_of_process() == before && !stages_an_upload();
    counted.reset();
    return is_earned && uses_four && survives_refusal && binds_to(1) && !stages_an_upload() &&
           counted.threads == 0 && !HasFailure();
  });
}

TEST_F(TransfersInAProcess, EarnTheirBufferUnlessNothingMayBeHeld) {
  expect_success([] { return !stages_an_upload() && earns_staging() && stages_an_upload(); });
  expect_success(
      [] { return setenv("THRUST_EXT_SCRATCH_MIB", "0", 1) == 0 && !earns_staging() && !HasFailure(); });
}

TEST_F(TransfersInAProcess, WaitForNoOtherStreamEvenToPinTheirBuffer) {
  expect_success([] {
    const test_stream other;
    const byte_vector source(held::bytes_to_earn_staging + 1);
    const device_buffer card(source.size());
    const device_buffer late(sizeof(int));
    for (int kernel = 0; kernel != 10; ++kernel) {
      start_slow_kernel(other, late.at<int>(0), 1, 42);
    }
    return is_staged([&] { upload(card.at(0), source.data(), source.size()); }) &&
           cudaStreamQuery(other) == cudaErrorNotReady;
  });
}

TEST_F(TransfersInAProcess, ThrowAfterAKernelHasFailed) {
  expect_success([] {
    std::vector<int> host(long_count);
    const device_buffer card(long_count * sizeof(int));
    const bool is_earned = earns_staging();
    fail<><<<1, 1>>>();
    const std::string error =
        refusal_of<thrust::system_error>([&] { download(host.data(), card.at<int>(0), long_count); });
    return is_earned && mentions(error, "failed to copy");
  });
}

TEST_F(TransfersInAProcess, SurviveAResetAndAFork) {
  expect_success([] {
    const bool is_earned = earns_staging();
    int status = 1;
    if (const pid_t child = fork(); child == 0) {
      std::exit(thrust::host_vector<int>(long_count, 5).back() == 5 ? 0 : 1);
    } else {
      waitpid(child, &status, 0);
    }
    const bool goes_on = stages_an_upload();
    require(cudaDeviceReset());
    return is_earned && status == 0 && goes_on && !stages_an_upload() && earns_staging() && !HasFailure();
  });
}

}  // namespace
