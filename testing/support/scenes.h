// Runs one call on thrust_ext and on stock, over ranges of many sizes and misalignments.
#pragma once

#include <testing/support/device.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

#include <array>
#include <numeric>

// Ranges of `count` elements in one allocation, with other bytes between them.
template <class T>
struct scene {
  using element = T;

  std::ptrdiff_t count;
  const T* a;
  const T* b;
  T* out;
  T* other_out;
};

// Holds for about half of `random_bytes`.
template <class T>
T middle_value() {
  T value;
  std::memset(static_cast<void*>(&value), 0x39, sizeof(T));
  return value;
}

template <class T>
struct is_low {
  T limit = middle_value<T>();
  HOST_DEVICE bool operator()(T x) const { return x < limit; }
};

template <class... Iterators>
auto zip(Iterators... iterators) {
  return thrust::make_zip_iterator(thrust::make_tuple(iterators...));
}

// The bytes of a scene, and where its ranges start.
struct scene_plan {
  size_t count;
  std::array<size_t, 4> offsets{};
  byte_vector bytes;

  scene_plan(size_t elements, size_t element_bytes, std::mt19937& random) : count(elements) {
    const bool is_aligned = random() % 4 == 0;
    size_t end = 0;
    for (size_t range = 0; range < offsets.size(); ++range) {
      offsets.at(range) = (end / 256 + 1) * 256 + (is_aligned ? 0 : random() % 70 * element_bytes);
      end = offsets.at(range) + count * element_bytes;
    }
    bytes = random_bytes(end, random);
    // `b` has parts in which all, none and a few elements are low, between those in which half are.
    for (size_t begin = 0; begin < count; begin += 300) {
      const auto kind = random() % 6;
      for (size_t i = begin; kind < 3 && i < std::min(count, begin + 300); ++i) {
        const bool selects = kind == 0 || (kind == 1 && random() % 50 == 0);
        std::memset(&bytes.at(offsets[1] + i * element_bytes), selects ? 0x31 : 0x41, element_bytes);
      }
    }
  }

  template <class T>
  scene<T> in(const device_buffer& buffer) const {
    return {static_cast<std::ptrdiff_t>(count), buffer.at<T>(offsets[0]), buffer.at<T>(offsets[1]),
            buffer.at<T>(offsets[2]), buffer.at<T>(offsets[3])};
  }
};

using scene_call = std::function<std::ptrdiff_t(const scene_plan&, const device_buffer&)>;

inline bool expect_same_effect(size_t element_bytes, const scene_call& ours, const scene_call& stock) {
  std::mt19937 random(static_cast<std::uint32_t>(element_bytes));
  std::string trace;
  // The longest is for the host's unknown functors, which have one path.
  int paths = 0;
  on_every_path([&] {
    const bool runs_longest = THRUST_EXT_HAS_CUDA || ++paths == 2;
    for (const size_t least : {0U, 1U, 40U, 600U, 3000U, runs_longest ? 70'000U : 5000U}) {
      const scene_plan plan(least + random() % (std::min<size_t>(least, 2000) + 1), element_bytes, random);
      const device_buffer actual(plan.bytes);
      const device_buffer expected(plan.bytes);
      std::ptrdiff_t result = 0;
      const std::string lines = trace_of([&] { result = ours(plan, actual); });
      ASSERT_LE(std::count(lines.begin(), lines.end(), '\n'), 1)
          << "one taken call could hide another that is not";
      trace += lines;
      ASSERT_EQ(result, stock(plan, expected)) << plan.count << " x " << element_bytes << " bytes";
      ASSERT_TRUE(same_bytes(actual.read(), expected.read()))
          << plan.count << " x " << element_bytes << " bytes";
    }
  });
  return mentions(trace, device_system);
}

template <class Call, class Policy, class Scene>
std::ptrdiff_t number_from(const Call& call, const Policy& policy, const Scene& ranges) {
  if constexpr (std::is_void_v<decltype(call(policy, ranges))>) {
    return call(policy, ranges), 0;
  } else {
    return call(policy, ranges);
  }
}

// `call(policy, scene)` makes one call of Thrust's, and returns a number that must be stock's too. Returns
// whether thrust_ext took it in any scene.
template <class T, class Call>
bool expect_same_effect(Call call) {
  const auto with = [=](auto policy) {
    return [=](const scene_plan& plan, const device_buffer& buffer) {
      return number_from(call, policy, plan.in<T>(buffer));
    };
  };
  return expect_same_effect(sizeof(T), with(thrust::device), with(stock_device()));
}

// Each call runs on bytes, which a parallel system must take exactly if `takes_bytes`, and on `Other`. All
// sizes are slow to build.
template <class Other, class... Calls>
void expect_same_effects(bool takes_bytes, Calls... calls) {
  int number = 0;
  const auto expect = [&](auto call) {
    SCOPED_TRACE(testing::Message() << "call " << ++number);
    const bool is_taken = expect_same_effect<byte>(call);
    if (!device_is_sequential) {
      EXPECT_EQ(is_taken, takes_bytes);
    }
#ifdef THRUST_EXT_TEST_EVERY_SIZE
    for_each_type<short, float, std::int64_t>([&](auto each) { expect_same_effect<decltype(each)>(call); });
#else
    if constexpr (!device_is_sequential) {
      expect_same_effect<Other>(call);
    }
#endif
  };
  (expect(calls), ...);
}

// One call, in which `on` is the policy, `s` the scene and `T` its element.
#define SCENE_CALL(...)                                       \
  []([[maybe_unused]] auto on, auto s) {                      \
    using T [[maybe_unused]] = typename decltype(s)::element; \
    return __VA_ARGS__;                                       \
  }
