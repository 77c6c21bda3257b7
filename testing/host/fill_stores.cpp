// Which stores the host chooses.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <testing/support/threads.h>
#include <thrust_ext/fill.h>
#include <thrust_ext/transform.h>

namespace {

TEST(HostStores, OnlyTouchedPagesPastTheCacheAreStreamed) {
  if (!THRUST_EXT_X86 || !host_rounds_exactly) {
    GTEST_SKIP() << "this build does not stream both calls";
  }
  constexpr size_t count = 100'003;
  constexpr size_t bytes = count * sizeof(int);
  // The probe for fresh pages times a load. With these limits, its answer does not depend on the clock.
  constexpr std::uint64_t always_fresh = 0;
  constexpr std::uint64_t never_fresh = UINT64_MAX;
  const std::pair<pretend_processor::processor, std::string> cases[] = {
      {{true, bytes, 1, 64, never_fresh}, "path=cached"},
      {{true, bytes - 1, 1, 64, never_fresh}, "path=streamed"},
      {{true, bytes - 1, 1, 64, always_fresh}, "path=untouched"},
      {{true, bytes - 1, 5, 64, never_fresh}, "path=cached"}};  // Streaming pays only on five threads.
  for (const auto& [processor, path] : cases) {
    const pretend_processor scope(processor);
    std::vector<int> in(count);
    std::vector<int> out(count);
    with_threads(2, [&, &wanted = path] {
      EXPECT_TRUE(mentions(trace_of([&] { thrust::fill_n(thrust::device, in.data(), count, 7); }), wanted));
      const std::string trace = trace_of(
          [&] { thrust::transform(thrust::device, in.begin(), in.end(), out.begin(), std::negate<>()); });
      // On one thread, stock's loop is as good in the cache if it has wide vectors.
      EXPECT_TRUE((thrust_ext::detail::host::stock_has_wide_vectors && device_is_sequential) ||
                  mentions(trace, wanted));
    });
    EXPECT_TRUE(out == std::vector<int>(count, -7));
  }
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
