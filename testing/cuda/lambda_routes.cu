// Each route with lambdas that only the GPU can call, bare and behind proclaim_return_type. The host compiler
// sees a stand-in for such a lambda, so most of the test is that this file compiles.
#include <testing/support/scenes.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/logical.h>
#include <thrust/mismatch.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>
#include <thrust/uninitialized_copy.h>

namespace lambda_routes {

// It is small enough for our kernels, and the stand-in's result does not convert to it.
struct boxed {
  byte value;
};

template <bool Proclaims, class Result, class Lambda>
auto returning(Lambda lambda) {
  if constexpr (Proclaims) {
    return ::cuda::proclaim_return_type<Result>(lambda);
  } else {
    return lambda;
  }
}

// Makes the call of the given number, and returns its result.
template <bool Proclaims>
struct calls {
  static constexpr int count = 20;
  int which;

  std::ptrdiff_t operator()(const scene_plan& plan, const device_buffer& buffer) const {
    const auto on = thrust::device;
    const scene<byte> s = plan.in<byte>(buffer);
    const auto box = returning<Proclaims, boxed>([] __device__(byte x) { return boxed{x}; });
    const auto number = returning<Proclaims, boxed>([] __device__(long i) { return boxed{byte(i)}; });
    const auto join = returning<Proclaims, boxed>(
        [] __device__(boxed x, boxed y) { return boxed{byte(x.value ^ y.value)}; });
    const auto is_odd = returning<Proclaims, bool>([] __device__(boxed x) { return x.value % 2 != 0; });
    const auto less =
        returning<Proclaims, bool>([] __device__(boxed x, boxed y) { return x.value < y.value; });
    const auto add = ::cuda::proclaim_return_type<int>([] __device__(int x, int y) { return x + y; });
    const auto either = []
        __device__(thrust::tuple<byte, byte> both) { return thrust::get<0>(both) ^ thrust::get<1>(both); };
    const auto* const a = reinterpret_cast<const boxed*>(s.a);
    auto* const out = reinterpret_cast<boxed*>(s.out);
    // An iterator must know its type on the host.
    const auto typed = [&](auto base, auto lambda) {
      if constexpr (Proclaims) {
        return thrust::make_transform_iterator(base, lambda);
      } else {
        return thrust::transform_iterator<decltype(lambda), decltype(base), boxed, boxed>(base, lambda);
      }
    };
    const auto in = typed(s.b, box);
    const auto counted = typed(thrust::counting_iterator<long>(0), number);
    const auto n = s.count;
    // clang-format off
    switch (which) {
      case 0: return thrust::copy(on, in, in + n, out) - out;
      case 1: return thrust::copy_n(on, counted, n, out) - out;
      case 2: return thrust::uninitialized_copy(on, in, in + n, out) - out;
      case 4: return thrust::transform(on, s.a, s.a + n, out, box) - out;
      case 5: return thrust::transform(on, in, in + n, a, out, join) - out;
      case 6: return thrust::tabulate(on, out, out + n, number), 0;
      case 7: return thrust::transform(on, zip(s.a, s.b), zip(s.a, s.b) + n, s.out, either) - s.out;
      case 8: return thrust::find_if_not(on, a, a + n, is_odd) - a;
      case 9: return thrust::find_if(on, in, in + n, is_odd) - in;
      case 10: return thrust::all_of(on, a, a + n, is_odd);
      case 11: return thrust::count_if(on, in, in + n, is_odd);
      case 14: return thrust::is_sorted_until(on, in, in + n, less) - in;
      case 16: return thrust::reduce(on, in, in + n, boxed{0}, ::cuda::proclaim_return_type<boxed>(join)).value;
      case 17: return thrust::transform_reduce(on, s.a, s.a + n, ::cuda::proclaim_return_type<boxed>(box), boxed{0},
                                               ::cuda::proclaim_return_type<boxed>(join)).value;
      case 18: return thrust::stable_sort(on, out, out + n, less), 0;
#if THRUST_VERSION < 300100  // Newer stock does not compile these.
      case 3: return thrust::copy_n(on, thrust::make_reverse_iterator(in + n), n, out) - out;
      case 12: return thrust::mismatch(on, in, in + n, a, less).second - a;
      case 13: return thrust::equal(on, in, in + n, counted, less);
      case 15: return thrust::max_element(on, in, in + n, less) - in;
#endif
      default: return thrust::inner_product(on, s.a, s.a + n, s.b, 0, add, add);
    }
    // clang-format on
  }
};

template <bool Proclaims>
void expect_stocks_results() {
  for (int which = 0; which != calls<Proclaims>::count; ++which) {
    SCOPED_TRACE(testing::Message() << "call " << which);
    const calls<Proclaims> call{which};
    // A second policy would double the kernels, which are slow to compile.
    const bool is_taken =
        expect_same_effect(1, call, [=](const scene_plan& plan, const device_buffer& buffer) {
          const with_switches off(thrust_ext::detail::process::disables);
          return call(plan, buffer);
        });
    EXPECT_TRUE(is_taken || (which != 4 && which != 5 && which != 7 && which != 11 && which != 16));
  }
}

using DeviceLambdas = OnDevice;

TEST_F(DeviceLambdas, Bare) {
  expect_stocks_results<false>();
}

TEST_F(DeviceLambdas, BehindProclaimReturnType) {
  expect_stocks_results<true>();
}

}  // namespace lambda_routes
