// The host cannot ask what a `__device__` lambda takes or returns.
#include <testing/support/scenes.h>
#include <thrust/count.h>
#include <thrust/for_each.h>
#include <thrust/replace.h>
#include <thrust/transform.h>

namespace device_lambdas {

struct calls {
  template <class Policy>
  std::ptrdiff_t operator()(Policy policy, scene<byte> s) const {
    const auto is_odd = [] __device__(byte x) { return x % 2 != 0; };
    const auto both = zip(s.a, s.b);
    thrust::transform(policy, both, both + s.count, s.out, [] __device__(thrust::tuple<byte, byte> t) {
      return thrust::get<0>(t) ^ thrust::get<1>(t);
    });
    thrust::transform_if(
        policy, s.a, s.a + s.count, s.b, s.out, [] __device__(byte x) { return x + 1; }, is_odd);
    thrust::for_each_n(policy, s.other_out, s.count, [] __device__(byte & x) { x += 3; });
    thrust::replace_if(policy, s.other_out, s.other_out + s.count, is_odd, byte{0});
    return thrust::count_if(policy, both, both + s.count, [] __device__(thrust::tuple<byte, byte> t) {
      return thrust::get<0>(t) < thrust::get<1>(t);
    });
  }
};

using MapLambdas = OnDevice;

TEST_F(MapLambdas, GiveStocksResults) {
  EXPECT_TRUE(expect_same_effect<byte>(calls{}));
}

}  // namespace device_lambdas
