// thrust_ext::stock keeps a policy's system and allocator, and nothing of thrust_ext.
#include <testing/support/device.h>
#include <thrust/fill.h>
#include <thrust/memory.h>
#include <thrust_ext/execution_policy.h>
#include <thrust_ext/nosync.h>

namespace {

using StockPolicy = OnDevice;

struct counting_allocator {
  using value_type = char;
  char* allocate(size_t bytes) { return held_bytes += bytes, memory; }
  void deallocate(char* /*memory*/, size_t bytes) { held_bytes -= bytes; }

  alignas(int) char memory[64] = {};
  size_t held_bytes = 0;
};

using NosyncScope = OnDevice;

TEST_F(NosyncScope, ServesEverySystem) {
  const device_buffer buffer(4);
  const thrust_ext::nosync_scope scope;
  thrust::fill_n(thrust::device, buffer.at(0), 3, byte{7});
  scope.wait();
  EXPECT_EQ(buffer.read(), (byte_vector{7, 7, 7, guard_byte}));
}

TEST_F(StockPolicy, IsNeverTaken) {
  const device_buffer buffer(80'000);
  std::vector<int> on_host(20'000);
  EXPECT_EQ(trace_of([&] {
              thrust::fill_n(thrust_ext::stock(thrust::device), buffer.at<int>(0), 10'000, 1);
              thrust::fill_n(thrust_ext::stock(stock_device()), buffer.at<int>(40'000), 5000, 1);
              thrust::fill_n(thrust_ext::stock(thrust_ext::device), buffer.at<int>(60'000), 5000, 1);
              thrust::fill_n(thrust_ext::stock(thrust::seq), on_host.begin(), 10'000, 1);
              thrust::fill_n(thrust_ext::stock(thrust_ext::host), on_host.begin() + 10'000, 10'000, 1);
            }),
            "");
  EXPECT_EQ(on_host, std::vector<int>(20'000, 1));
  EXPECT_EQ(read_elements(buffer.at<int>(0), 20'000), on_host);
}

TEST(HostStockPolicy, KeepsTheAllocator) {
  counting_allocator allocator;
  const auto policy = thrust_ext::stock(thrust::device(allocator));
  const auto [buffer, count] = thrust::get_temporary_buffer<int>(policy, 10);
  EXPECT_EQ(static_cast<void*>(buffer.get()), allocator.memory);
  EXPECT_EQ(allocator.held_bytes, 40U);
  thrust::return_temporary_buffer(policy, buffer, count);
  EXPECT_EQ(allocator.held_bytes, 0U);
}

}  // namespace
