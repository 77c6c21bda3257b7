// Which stores the host chooses, and how it maps new pages.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <testing/support/threads.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/uninitialized_copy.h>
#include <thrust_ext/fill.h>
#include <thrust_ext/transform.h>
#include <numeric>

namespace {

TEST(HostStores, OnlyTouchedPagesPastTheCacheAreStreamed) {
  if (!THRUST_EXT_X86) {
    GTEST_SKIP() << "the portable path does not stream";
  }
  constexpr size_t count = 1'100'003;
  constexpr size_t bytes = count * sizeof(int);
  // The probe for fresh pages times a store. With these limits, its answer does not depend on the clock.
  constexpr std::uint64_t always_fresh = 0;
  constexpr std::uint64_t never_fresh = UINT64_MAX;
  const std::pair<pretend_processor::processor, std::string> cases[] = {
      {{true, bytes, 1, 64, never_fresh}, "path=cached"},
      {{true, bytes - 1, 1, 64, never_fresh}, "path=streamed"},
      {{true, bytes, 1, 64, always_fresh}, "path=untouched"},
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

TEST(HostStores, OfWholeLinesInTheCacheAreStocksOnOneThread) {
  const auto is_taken = [](auto value, size_t bytes) {
    value.front() = 7;
    std::vector<decltype(value)> out(bytes / sizeof(value));
    const std::string trace = trace_of([&] { thrust::fill_n(thrust::seq, out.data(), out.size(), value); });
    EXPECT_EQ(out.back(), value);
    return !trace.empty();
  };
  EXPECT_FALSE(is_taken(std::array<int, 25>{}, 1 << 20));
  EXPECT_TRUE(is_taken(std::array<int, 25>{}, 3 << 20));
  EXPECT_TRUE(is_taken(std::array<char, 99>{}, 1 << 20));
}

// New pages, between two that the calls must leave unmapped.
class new_pages {
 public:
  static constexpr size_t page_bytes = 4096;
  static constexpr size_t pages = 1200;
  // The range starts and ends within a page.
  static constexpr size_t count = pages * page_bytes / sizeof(int) - 10;

  new_pages() { madvise(all_, all_bytes, MADV_NOHUGEPAGE); }
  new_pages(const new_pages&) = delete;
  new_pages& operator=(const new_pages&) = delete;
  ~new_pages() { munmap(all_, all_bytes); }

  int* first() const { return reinterpret_cast<int*>(static_cast<byte*>(all_) + page_bytes) + 5; }
  bool holds_only(int value) const {
    return std::all_of(first(), first() + count, [=](int each) { return each == value; }) &&
           first()[-1] == 0 && first()[count] == 0;
  }

  std::vector<byte> mapped() const {
    std::vector<byte> states(pages + 2);
    EXPECT_EQ(mincore(all_, all_bytes, states.data()), 0);
    return states;
  }

 private:
  static constexpr size_t all_bytes = (pages + 2) * page_bytes;
  void* all_ = mmap(nullptr, all_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

// Each writes sevens.
std::vector<std::function<void(int*)>> writers_of_sevens(const std::vector<int>& sevens) {
  const int* const in = sevens.data();
  return {[](int* out) { thrust::fill_n(thrust::host, out, new_pages::count, 7); },
          [=](int* out) { thrust::copy_n(thrust::host, in, new_pages::count, out); },
          [=](int* out) {
            thrust::transform(thrust::host, in, in + new_pages::count, out, +thrust::placeholders::_1);
          },
          [](int* out) { thrust::fill_n(thrust::device, out, new_pages::count, 7); },
          [=](int* out) { thrust::uninitialized_copy_n(thrust::device, in, new_pages::count, out); }};
}

const pretend_processor::processor sees_only_new_pages{true, SIZE_MAX, 1, 64, 0};

TEST(NewPages, AreMappedAheadWithinTheRangeAlone) {
  if (!THRUST_EXT_X86) {
    GTEST_SKIP() << "the portable path maps no pages";
  }
  const pretend_processor scope(sees_only_new_pages);
  const std::vector<int> sevens(new_pages::count, 7);
  for (const auto& write : writers_of_sevens(sevens)) {
    const new_pages out;
    with_threads(2, [&] { EXPECT_TRUE(mentions(trace_of([&] { write(out.first()); }), "path=untouched")); });
    EXPECT_EQ(out.mapped().front(), 0);
    EXPECT_EQ(out.mapped().back(), 0);
    EXPECT_TRUE(out.holds_only(7));
  }
}

TEST(NewPages, AreMappedOneStepAheadOfTheStores) {
  namespace host = thrust_ext::detail::host;
  const new_pages out;
  if (!host::advise(new_pages().first(), 2 * host::page_bytes, host::page_advice::map_for_writing)) {
    GTEST_SKIP() << "this build or kernel maps no pages ahead";
  }
  host::write_in_steps(true, out.first(), 0, new_pages::count, [&](size_t begin, size_t end) {
    const std::vector<byte> mapped = out.mapped();
    const auto last_page = static_cast<std::ptrdiff_t>((5 + end - 1) * sizeof(int) / host::page_bytes);
    EXPECT_LE((end - begin) * sizeof(int), host::mapped_ahead_bytes);
    EXPECT_EQ(std::count(mapped.begin(), mapped.end(), 1),
              last_page);  // The first page is left to the stores.
  });
}

TEST(NewPages, OfEachKindOfVectorAreTaken) {
  if (!THRUST_EXT_X86) {
    GTEST_SKIP() << "the portable path maps no pages";
  }
  const pretend_processor scope(sees_only_new_pages);
  using pixel = blob<12, 4>;
  const std::vector<pixel> pixels(400'001, distinct_bytes<pixel>());
  const auto expect_taken = [&](auto make) {
    EXPECT_TRUE(mentions(trace_of([&] {
                           const auto made = make();
                           EXPECT_EQ(std::memcmp(thrust::raw_pointer_cast(made.data()), pixels.data(),
                                                 pixels.size() * sizeof(pixel)),
                                     0);
                         }),
                         "path=untouched"));
  };
  with_threads(2, [&] {
    const thrust::device_vector<pixel> on_device = pixels;
    expect_taken([&] { return thrust::host_vector<pixel>(pixels.size(), pixels[0]); });
    expect_taken([&] { return thrust::device_vector<pixel>(pixels.size(), pixels[0]); });
    expect_taken([&] { return thrust::device_vector<pixel>(pixels); });
    expect_taken([&] { return thrust::host_vector<pixel>(on_device); });
    expect_taken([&] { return thrust::device_vector<pixel>(on_device); });
  });
}

TEST(HostCopies, ThatOverlapAreStocks) {
  std::vector<int> values(new_pages::count);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_EQ(trace_of([&] { thrust::copy(values.begin() + 1, values.end(), values.begin()); }), "");
  EXPECT_EQ(values[777'777], 777'778);
}

// From here on, any system call but `exit_group` and `madvise` kills the process.
bool enter_sandbox(unsigned answer_to_madvise) {
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, answer_to_madvise),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
  const sock_fprog program{6, rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

void write_in_a_sandbox(const pretend_processor::processor& pretended, unsigned answer_to_madvise) {
  const pretend_processor scope(pretended);
  const std::vector<int> sevens(new_pages::count, 7);
  const auto writers = writers_of_sevens(sevens);
  const new_pages outputs[3];
  bool is_right = enter_sandbox(answer_to_madvise);
  errno = 0;
  for (size_t i = 0; i != 3; ++i) {
    writers[i](outputs[i].first());
    is_right = is_right && outputs[i].holds_only(7) && errno == 0;
  }
  syscall(SYS_exit_group, is_right ? 0 : 1);
}

TEST(HostStoresDeathTest, NeedNoSystemCallOnMappedPagesAndSurviveARefusalOnNewOnes) {
  if (prctl(PR_GET_SECCOMP) < 0) {
    GTEST_SKIP() << "this kernel has no seccomp";
  }
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const pretend_processor::processor sees_no_new_pages{true, 0, 1, 64, UINT64_MAX};
  EXPECT_EXIT(write_in_a_sandbox(sees_no_new_pages, SECCOMP_RET_KILL_PROCESS), testing::ExitedWithCode(0),
              "");
  EXPECT_EXIT(write_in_a_sandbox(sees_only_new_pages, SECCOMP_RET_ERRNO | EINVAL), testing::ExitedWithCode(0),
              "");
}

}  // namespace
