// A policy with a loop of its own keeps it for views too.
#include <testing/support/device.h>
#include <thrust_ext/mdspan.h>

namespace own_loop {

struct policy : thrust::host_execution_policy<policy> {};
int calls = 0;

template <class Iterator, class Size, class Op>
Iterator for_each_n(policy& /*policy*/, Iterator first, Size count, Op op) {
  ++calls;
  return thrust::for_each_n(thrust::seq, first, count, op);
}

}  // namespace own_loop

TEST(HostViewPolicies, KeepTheirOwnLoop) {
  std::vector<int> cells(6);
  const auto corners = thrust_ext::pitched(cells.data(), {2, 2}, {3 * sizeof(int), sizeof(int)});
  thrust_ext::fill(own_loop::policy{}, corners, 4);
  thrust_ext::transform(own_loop::policy{}, corners, corners, ::cuda::std::negate<int>{});
  EXPECT_EQ(own_loop::calls, 2);
  EXPECT_EQ(cells, (std::vector<int>{-4, -4, 0, -4, -4, 0}));
}
