// Maps and folds over nested iterators give what stock gives.
#include <testing/support/scenes.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_ptr.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/for_each.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/zip_function.h>

#if THRUST_EXT_HAS_CUDA_ITERATORS
#include <cuda/iterator>
#endif

namespace {

using MapIterators = OnDevice;
using thrust::placeholders::_1;

struct halved {
  template <class T>
  HOST_DEVICE T operator()(T x) const {
    return static_cast<T>(x / 2);
  }
};

template <class T>
struct pair_difference {
  template <class Tuple>
  HOST_DEVICE T operator()(const Tuple& both) const {
    return static_cast<T>(T(thrust::get<0>(both)) - T(thrust::get<1>(both)));
  }
};

template <class Iterator>
auto backwards(Iterator first, std::ptrdiff_t count) {
  return thrust::make_reverse_iterator(first + count);
}

TEST_F(MapIterators, TransformFromAZip) {
  const auto transform_with = [](auto make_op) {
    return [=](auto on, auto s) {
      const auto both = zip(thrust::device_pointer_cast(s.a), backwards(s.b, s.count));
      return thrust::transform(on, both, both + s.count, s.out, make_op(on, s)) - s.out;
    };
  };
  expect_same_effects<short>(true, transform_with(SCENE_CALL(pair_difference<T>{})));
  expect_same_effects<short>(!THRUST_EXT_HAS_CUDA,
                             transform_with(SCENE_CALL(thrust::make_zip_function(::cuda::std::minus<>{}))));
}

TEST_F(MapIterators, TransformFromATransformIterator) {
  expect_same_effects<short>(true, [](auto policy, auto s) {
    const auto from = thrust::make_transform_iterator(s.a, halved{});
    return thrust::transform(policy, from, from + s.count, s.out, -_1) - s.out;
  });
}

// It clears its first argument.
struct take_first {
  template <class Tuple>
  HOST_DEVICE byte operator()(Tuple both) const {
    const byte first = thrust::get<0>(both);
    thrust::get<0>(both) = 0;
    return first ^ thrust::get<1>(both);
  }
};

TEST_F(MapIterators, AFunctorMayWriteThroughItsTuple) {
  EXPECT_EQ(expect_same_effect<byte>([](auto on, auto s) {
              const auto from = zip(s.other_out, s.b);
              return thrust::transform(on, from, from + s.count, s.out, take_first{}) - s.out;
            }),
            !device_is_sequential);
}

TEST_F(MapIterators, EveryKindOfFunctorCompiles) {
  expect_same_effects<byte>(
      !(THRUST_EXT_HAS_CUDA && thrust_ext::detail::stock_widens_copies), [](auto on, auto s) {
        using T = typename decltype(s)::element;
        const auto from = thrust::make_transform_iterator(s.a, ::cuda::proclaim_return_type<T>(halved{}));
        return thrust::copy_n(on, from, s.count, s.other_out) - s.out;
      });
}

struct first_is_less {
  template <class Tuple>
  HOST_DEVICE bool operator()(const Tuple& both) const {
    return thrust::get<0>(both) + 16 < thrust::get<1>(both);
  }
};

TEST_F(MapIterators, Folds) {
  const auto halves = [](auto first) { return thrust::make_transform_iterator(first, halved{}); };
  expect_same_effects<float>(
      !(THRUST_EXT_HAS_CUDA && thrust_ext::detail::stock_searches_in_one_launch),
      SCENE_CALL(thrust::find_if(on, zip(s.a, s.b), zip(s.a, s.b) + s.count, first_is_less{}) -
                 zip(s.a, s.b)),
      [=](auto on, auto s) {
        return thrust::equal(on, halves(s.a), halves(s.a + s.count), backwards(s.b, s.count));
      });
  expect_same_effects<float>(
      true, SCENE_CALL(thrust::is_sorted_until(on, backwards(s.b, s.count), backwards(s.b, 0)).base() - s.b),
      SCENE_CALL(thrust::count(on, backwards(s.b, s.count), backwards(s.b, 0), middle_value<T>())));
  expect_same_effects<float>(
      THRUST_EXT_HAS_CUDA != 0,
      SCENE_CALL(thrust::max_element(on, backwards(s.b, s.count), backwards(s.b, 0)).base() - s.b));
}

#if THRUST_EXT_HAS_CUDA_ZIP
TEST_F(MapIterators, ThoseOfLibcudacxx) {
  expect_same_effects<short>(true, [](auto policy, auto s) {
    const ::cuda::zip_iterator from(::cuda::transform_iterator(s.a, halved{}), s.b);
    thrust::transform(policy, from, from + s.count, s.out, ::cuda::zip_function<::cuda::std::minus<>>{});
  });
  expect_same_effects<short>(true, [](auto policy, auto s) {
    using T = typename decltype(s)::element;
    const ::cuda::zip_iterator both(s.a, s.b);
    return thrust::transform(policy, both, both + s.count, s.other_out, pair_difference<T>{}) - s.out;
  });
}
#endif

}  // namespace

#if THRUST_EXT_HAS_THRUST_ITERATOR_TRAITS
// Only Thrust's traits describe this iterator.
struct described_to_thrust {};

template <>
struct thrust::iterator_traits<described_to_thrust> : thrust::iterator_traits<short*> {};

static_assert(std::is_same_v<thrust_ext::detail::value_t<described_to_thrust>, short>);
#endif
