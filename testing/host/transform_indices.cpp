// Floating-point tabulates compute in 32-bit lanes, up to the last index that fits one.
#include <sys/mman.h>
#include <testing/support/device.h>
#include <thrust_ext/generate.h>

#include <numeric>

namespace {

namespace host = thrust_ext::detail::cpp;

constexpr size_t window_begin = (size_t{1} << 31) - 5003;
constexpr size_t window_end = (size_t{1} << 31) + 5000;

// Runs only the parts round index 2^31, so that the rest of the output needs no memory.
struct window_threads : host::calling_thread {
  template <class Work>
  static void split_on_demand(size_t /*items*/, size_t /*grain_items*/, const Work& work) {
    work(window_begin, window_end - 2000);
    work(window_end - 2000, window_end);
  }
};

TEST(HostIndices, StayExactPast31Bits) {
  constexpr size_t bytes = window_end * sizeof(float);
  void* const pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  auto* const out = static_cast<float*>(pages);
  auto count_from_window = [](size_t i) { return static_cast<float>(i - window_begin); };
  std::vector<float> expected(window_end - window_begin);
  std::iota(expected.begin(), expected.end(), 0.0F);
  on_every_path([&] {
    std::fill(out + window_begin, out + window_end, -1.0F);
    host::transform_on(host::host_system<window_threads>{}, "tabulate", thrust::host, out, window_end,
                       count_from_window, thrust_ext::detail::index_source{});
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), out + window_begin));
  });
  EXPECT_EQ(munmap(pages, bytes), 0);
}

}  // namespace
