// The host cannot ask what a `__device__` lambda takes or returns.
#include <testing/support/scenes.h>
#include <thrust/for_each.h>
#include <thrust/replace.h>
#include <thrust/transform.h>

namespace device_lambdas {

struct calls {
  int which;

  template <class Policy>
  std::ptrdiff_t operator()(Policy policy, scene<byte> s) const {
    const auto is_odd = [] __device__(byte x) { return x % 2 != 0; };
    const auto both = zip(s.a, s.b);
    if (which == 0) {
      thrust::transform(policy, both, both + s.count, s.out, [] __device__(thrust::tuple<byte, byte> t) {
        return thrust::get<0>(t) ^ thrust::get<1>(t);
      });
    } else if (which == 1) {
      thrust::transform_if(policy, s.a, s.a + s.count, s.b, s.out, -thrust::placeholders::_1, is_odd);
    } else if (which == 2) {
      thrust::for_each_n(policy, s.other_out, s.count, [] __device__(byte & x) { x += 3; });
    } else {
      thrust::replace_if(policy, s.other_out, s.other_out + s.count, is_odd, byte{0});
    }
    return 0;
  }
};

using MapLambdas = OnDevice;

TEST_F(MapLambdas, GiveStocksResults) {
  for (int which = 0; which < 4; ++which) {
    EXPECT_TRUE(expect_same_effect<byte>(calls{which})) << which;
  }
}

}  // namespace device_lambdas
