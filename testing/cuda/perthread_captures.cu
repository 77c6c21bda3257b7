// This suite is built with per-thread default streams, which unlike the legacy one can be captured.
#include <testing/support/scratch.h>
#include <testing/support/streams.h>
#include <thrust_ext/nosync.h>

namespace {

using PerThreadStream = OnDevice;

TEST_F(PerThreadStream, AScanInAScopeCanBeCaptured) {
  for (const bool has_pool : {false, true}) {
    ASSERT_TRUE(computes_rightly(thrust::device) && (!has_pool || earns_pool_where_allowed()));
    const device_range<int> range(std::vector<int>(1000, 1));
    const thrust_ext::nosync_scope scope;
    const captured_graph graph(cudaStreamPerThread, [&] {
      thrust::inclusive_scan(thrust::device, range.first, range.last, range.first);
    });
    EXPECT_EQ(read_elements(range.first, 1000).back(), 1);
    graph.replay();
    EXPECT_EQ(read_elements(range.first, 1000).back(), 1000);
    graph.replay();
    EXPECT_EQ(read_elements(range.first, 1000).back(), 500'500);
  }
}

}  // namespace
