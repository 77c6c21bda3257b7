// The host cannot ask what a `__device__` lambda takes or returns.
#include <testing/support/scenes.h>
#include <thrust/for_each.h>
#include <thrust/transform.h>

namespace device_lambdas {

struct calls {
  int which;

  template <class Policy>
  std::ptrdiff_t operator()(Policy policy, scene<byte> s) const {
    const auto both = zip(s.a, s.b);
    if (which == 0) {
      thrust::transform(policy, both, both + s.count, s.out, [] __device__(thrust::tuple<byte, byte> t) {
        return thrust::get<0>(t) ^ thrust::get<1>(t);
      });
    } else {
      thrust::for_each_n(policy, s.other_out, s.count, [] __device__(byte & x) { x += 3; });
    }
    return 0;
  }
};

using MapLambdas = OnDevice;

TEST_F(MapLambdas, GiveStocksResults) {
  for (int which = 0; which < 2; ++which) {
    EXPECT_TRUE(expect_same_effect<byte>(calls{which})) << which;
  }
}

}  // namespace device_lambdas
