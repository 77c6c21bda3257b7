// Which stores the host chooses.
#include <sys/mman.h>
#include <testing/support/device.h>
#include <thrust/fill.h>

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
    return trace_of([&] { thrust::fill_n(thrust::device, first, count, value); });
  };
  const pretend_processor small_cache({true, bytes / 2, 1});
  EXPECT_TRUE(mentions(trace_fill(bytes / 4, 7), "path=untouched"));
  EXPECT_EQ(static_cast<size_t>(std::count(first, first + bytes / 4, 7)), bytes / 4);
  EXPECT_TRUE(mentions(trace_fill(bytes / 4, 7), "path=streamed"));
  EXPECT_TRUE(mentions(trace_fill(bytes / 4, 0), "path=streamed"));
  EXPECT_TRUE(mentions(trace_fill(bytes / 8, 7), "path=cached"));
  EXPECT_TRUE(mentions(trace_fill(16, 7), "path=short"));
  EXPECT_EQ(munmap(pages, bytes), 0);
}

}  // namespace
