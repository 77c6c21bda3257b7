// Functors of the index, which read memory of their own or none.
#include <perf/lose/duels.h>
#include <thrust/generate.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

namespace lose {
namespace {

constexpr int depth = 16;

template <class T>
struct always_zero {
  HOST_DEVICE T operator()() const { return 0; }
};

struct triple {
  HOST_DEVICE byte operator()(std::ptrdiff_t i) const { return static_cast<byte>(3 * i); }
};

struct is_greater {
  const float* a;
  const float* b;
  HOST_DEVICE bool operator()(int i) const { return a[i] > b[i]; }
};

struct blur {
  const byte* in;
  HOST_DEVICE byte operator()(std::ptrdiff_t i) const {
    return static_cast<byte>((in[i - 1024] + in[i - 1] + in[i + 1] + in[i + 1024]) / 4);
  }
};

struct largest_plane {
  const float* planes;
  std::ptrdiff_t count;
  HOST_DEVICE byte operator()(std::ptrdiff_t i) const {
    int best = 0;
    float largest = planes[i];
    for (int plane = 1; plane < depth; ++plane) {
      const float value = planes[plane * count + i];
      best = value > largest ? plane : best;
      largest = value > largest ? value : largest;
    }
    return static_cast<byte>(best);
  }
};

struct column_sum {
  const float* rows;
  std::ptrdiff_t count;
  HOST_DEVICE float operator()(std::ptrdiff_t i) const {
    float sum = 0;
    for (int row = 0; row < depth; ++row) {
      sum += rows[row * count + i];
    }
    return sum;
  }
};

// Of two matrices whose inner dimension is `depth`.
struct matrix_product {
  const float* left;
  const float* right;
  HOST_DEVICE float operator()(std::ptrdiff_t i) const {
    float sum = 0;
    for (int k = 0; k < depth; ++k) {
      sum += left[i / 1024 * depth + k] * right[k * 1024 + i % 1024];
    }
    return sum;
  }
};

struct mandelbrot {
  float row_step;
  HOST_DEVICE byte operator()(std::ptrdiff_t i) const {
    const std::ptrdiff_t row = i / 4096;
    const float real = static_cast<float>(i % 4096) * (3.0F / 4096) - 2;
    const float imaginary = static_cast<float>(row) * row_step - 1;
    float x = 0;
    float y = 0;
    int steps = 0;
    for (; steps < 255 && x * x + y * y < 4; ++steps) {
      const float next_x = x * x - y * y + real;
      y = 2 * x * y + imaginary;
      x = next_x;
    }
    return static_cast<byte>(steps);
  }
};

// In place, though no iterator says so.
template <class T>
struct add_to_output {
  const T* out;
  HOST_DEVICE T operator()(std::ptrdiff_t i) const { return static_cast<T>(out[i] + 1); }
};

// `make_op(out, count)` gives the functor.
template <class T, class MakeOp>
void add_tabulate(const std::string& name, MakeOp make_op, duel_limits limits = {}) {
  add_duels<T>(
      name + ", " + type_name<T>(),
      [make_op](const auto& policy, T* out, size_t count) {
        thrust::tabulate(policy, out, out + count, make_op(out, static_cast<std::ptrdiff_t>(count)));
      },
      limits);
}

template <class T>
void add_sequence() {
  add_duels<T>("sequence, " + type_name<T>(),
               [](const auto& policy, T* out, size_t count) { thrust::sequence(policy, out, out + count); });
}

}  // namespace

void add_index_duels() {
  using count_t = std::ptrdiff_t;
  const float* const a = input<float>(0);
  const float* const b = input<float>(1);
  add_sequence<byte>();
  add_sequence<std::uint16_t>();
  add_sequence<int>();
  add_sequence<float>();
  add_sequence<std::int64_t>();
  add_duels<byte>("generate zeros, int8", [](const auto& policy, byte* out, size_t count) {
    thrust::generate_n(policy, out, count, always_zero<byte>{});
  });
  add_duels<bool>("mask from a counter, bool",
                  [=](const auto& policy, bool* out, size_t count) {
                    const thrust::counting_iterator<int> first(0);
                    thrust::transform(policy, first, first + static_cast<int>(count), out, is_greater{a, b});
                  },
                  {SIZE_MAX, sizeof(float)});
  add_tabulate<byte>("trivial of the index", [](byte*, count_t) { return triple{}; });
  add_tabulate<byte>("stencil by index", [](byte*, count_t) { return blur{input<byte>()}; });
  add_tabulate<byte>("planes", [=](byte*, count_t count) { return largest_plane{a, count}; },
                     {SIZE_MAX, 4 * depth});
  add_tabulate<float>("columns", [=](float*, count_t count) { return column_sum{a, count}; },
                      {SIZE_MAX, 4 * depth});
  add_tabulate<float>("matrix product", [=](float*, count_t) { return matrix_product{a, b}; },
                      {slow_call_limit_bytes()});
  add_tabulate<byte>("Mandelbrot",
                     [](byte*, count_t count) { return mandelbrot{8192.0F / static_cast<float>(count)}; },
                     {THRUST_EXT_HAS_CUDA ? SIZE_MAX : 64 * kib});
  add_tabulate<byte>("reads the output", [](byte* out, count_t) { return add_to_output<byte>{out}; });
  add_tabulate<float>("reads the output", [](float* out, count_t) { return add_to_output<float>{out}; });
}

}  // namespace lose
