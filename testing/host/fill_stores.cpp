// Which stores the host chooses.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <testing/support/threads.h>
#include <thrust_ext/fill.h>
#include <thrust_ext/transform.h>

#include <numeric>

namespace {

TEST(HostStores, OnlyTouchedPagesPastTheCacheAreStreamed) {
  if (!THRUST_EXT_X86) {
    GTEST_SKIP() << "the portable path does not stream";
  }
  constexpr size_t bytes = size_t{4} << 20;
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  auto* const first = static_cast<int*>(pages);
  const auto trace_fill = [&](size_t count, int value) {
    return trace_of([&] { thrust::fill_n(thrust_ext::device, first, count, value); });
  };
  const pretend_processor small_cache({true, bytes / 2, 1});
  for (const int value : {7, 0}) {
    ASSERT_EQ(madvise(pages, bytes, MADV_DONTNEED), 0);
    EXPECT_TRUE(mentions(trace_fill(bytes / 4, value), "path=untouched"));
    EXPECT_EQ(static_cast<size_t>(std::count(first, first + bytes / 4, value)), bytes / 4);
    // A busy machine can make a page look untouched once.
    EXPECT_TRUE(
        mentions(trace_fill(bytes / 4, value) + trace_fill(bytes / 4, value) + trace_fill(bytes / 4, value),
                 "path=streamed"));
  }
  EXPECT_TRUE(mentions(trace_fill(bytes / 8, 7), "path=cached"));
  EXPECT_EQ(bool{mentions(trace_fill(16, 7), "path=short")}, !device_is_sequential);
  EXPECT_EQ(munmap(pages, bytes), 0);
}

// After a long write, a page's translation is in no cache. In a virtual machine that is nearly as slow as a
// fault.
TEST(HostStores, ColdPagesAreNotTakenForUntouchedOnes) {
  std::vector<char> pages(size_t{256} << 20);
  int mistakes = 0;
  for (int round = 0; round != 12; ++round) {
    std::memset(pages.data(), round, pages.size());
    mistakes += int{thrust_ext::detail::host::is_untouched(pages.data(), pages.size())};
  }
  EXPECT_LE(mistakes, 1);
}

template <class T>
void check_prefetched_fill(size_t offset, T value) {
  constexpr size_t count = thrust_ext::detail::host::near_cache_bytes_per_thread / sizeof(T) + 37;
  std::vector<std::uint8_t> actual(count * sizeof(T) + 256, 0xEE);
  std::vector<std::uint8_t> expected = actual;
  std::fill_n(reinterpret_cast<T*>(&expected[offset]), count, value);
  const auto trace_fill = [&] {
    return trace_of(
        [&] { thrust::fill_n(thrust::host, reinterpret_cast<T*>(&actual[offset]), count, value); });
  };
  const std::string first_trace = trace_fill();
  EXPECT_TRUE(actual == expected) << sizeof(T) << "-byte elements at " << offset;
  // A busy machine can make a page look untouched once.
  EXPECT_TRUE(mentions(first_trace + trace_fill() + trace_fill(), "path=cached"));
}

// Elsewhere the zeros would go to memset, or be streamed.
TEST(HostStores, ACoreThatGainsNothingByStreamingPrefetches) {
  const pretend_processor slow_to_stream({true, 0, 5});
  for (const size_t offset : {64U, 65U, 127U}) {
    check_prefetched_fill(offset, std::uint8_t{0});
    check_prefetched_fill(offset, std::array<std::uint8_t, 3>{1, 2, 3});
    check_prefetched_fill(offset, std::array<std::uint8_t, 7>{1, 2, 3, 4, 5, 6, 7});
  }
}

TEST(HostStores, SoDoTwoSuchThreadsInAFillAndInATransform) {
  const pretend_processor slow_to_stream({true, 0, 5});
  const size_t count = 2 * thrust_ext::detail::host::near_cache_bytes_per_thread / sizeof(int) + 37;
  std::vector<int> in(count);
  std::iota(in.begin(), in.end(), 0);
  std::vector<int> out(count + 2, -1);
  std::vector<int> expected = out;
  int* const first = &out[1];
  with_threads(2, [&] {
    // In the cache, zeros would go to memset.
    const std::string trace = trace_of([&] { thrust::fill_n(thrust::device, first, count, 0); });
    EXPECT_TRUE(trace.find("path=cached") != std::string::npos || mentions(trace, "path=untouched"));
    std::fill_n(&expected[1], count, 0);
    EXPECT_TRUE(out == expected);
    EXPECT_TRUE(mentions(trace_of([&] {
                           thrust::transform(thrust::device, in.data(), in.data() + count, first,
                                             std::negate<>());
                         }),
                         "path=cached"));
    std::transform(in.begin(), in.end(), &expected[1], std::negate<>());
    EXPECT_TRUE(out == expected);
  });
}

// From here on, any system call but the one that exits kills the process.
bool forbid_system_calls() {
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
  const sock_fprog program{4, rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

void write_in_a_sandbox() {
  constexpr size_t count = size_t{1} << 20;
  const pretend_processor no_cache({true, 0, 1});
  const auto memory = allocate_on_device(8 * count);
  auto* const first = static_cast<int*>(memory.get());
  const bool is_sandboxed = forbid_system_calls();
  thrust::fill_n(thrust::host, first, count, 7);
  thrust::transform(thrust::host, first, first + count, first + count, std::negate<>{});
  syscall(SYS_exit_group, is_sandboxed && first[2 * count - 1] == -7 ? 0 : 1);
}

TEST(HostStoresDeathTest, NeedNoSystemCall) {
  if (prctl(PR_GET_SECCOMP) < 0) {
    GTEST_SKIP() << "this kernel has no seccomp";
  }
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(write_in_a_sandbox(), testing::ExitedWithCode(0), "");
}

}  // namespace
