// Prints a hash of each result that a compiler's flags could make differ from one loop to another.
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#ifdef WITH_THRUST_EXT
#include <thrust_ext/execution_policy.h>
#endif

#include <cmath>
#include <cstdio>
#include <random>
#include <string_view>
#include <vector>

namespace {

constexpr std::size_t count = 1'100'003;

struct complex {
  float real, imaginary;
};

struct point {
  float x, y, z;
};

// Where a function returns this depends on whether it was compiled with AVX.
using float_vector __attribute__((vector_size(32))) = float;
struct eight_floats {
  float_vector lanes;
};

__attribute__((noinline)) eight_floats spread(float x) {
  return {x + float_vector{0, 1, 2, 3, 4, 5, 6, 7}};
}

template <class T>
void print_hash(const char* name, const std::vector<T>& values) {
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  std::printf("%s %zx\n", name, std::hash<std::string_view>{}(bytes));
}

template <class T, class Policy, class Op>
void print_transform(const char* name, const Policy& policy, const std::vector<float>& noise, Op op) {
  const auto* const first = reinterpret_cast<const T*>(noise.data());
  std::vector<T> out(count);
  thrust::transform(policy, first, first + count, first + 1, out.begin(), op);
  print_hash(name, out);
}

template <class Policy>
void print_all(const Policy& policy, const std::vector<float>& noise) {
  using namespace thrust::placeholders;
  print_transform<complex>("complex product", policy, noise, [](complex a, complex b) {
    return complex{a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
  });
  print_transform<point>("cross product", policy, noise, [](point a, point b) {
    return point{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  });
  print_transform<float>("over a root", policy, noise, [](float a, float b) { return b / std::sqrt(a); });
  print_transform<float>("vector call", policy, noise,
                         [](float a, float b) { return spread(a).lanes[5] + b; });
  print_transform<float>("products", policy, noise, _1 * _2 - 1.1F * _2);
  print_transform<float>("quotient", policy, noise, thrust::divides<float>{});

  const std::vector<int> integers(count, 3);
  std::vector<int> sums(count);
  thrust::transform(policy, integers.begin(), integers.end(), sums.begin(), _1 + 4);
  print_hash("integers", sums);
  std::vector<float> steps(count);
  thrust::sequence(policy, steps.begin(), steps.end(), noise[0], noise[1]);
  print_hash("sequence", steps);
}

}  // namespace

int main() {
  std::mt19937 random(14);
  std::vector<float> noise(3 * (count + 1));
  for (float& each : noise) {
    each = static_cast<float>(1 + random() % 10'000'000) / 1024;
  }
  for ([[maybe_unused]] const std::size_t cache_bytes : {SIZE_MAX, std::size_t{0}}) {
#ifdef WITH_THRUST_EXT
    thrust_ext::detail::host::this_processor().cache_bytes = cache_bytes;
    thrust_ext::detail::host::this_processor().min_streaming_threads = 1;
    print_all(thrust_ext::device, noise);
#else
    print_all(thrust::device, noise);
#endif
    print_all(thrust::device, noise);
  }
}
