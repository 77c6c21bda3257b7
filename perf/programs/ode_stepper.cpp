// Integrates many damped, driven pendulums with the classic Runge-Kutta method, in thousands of short calls.
#include <thrust/for_each.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/tabulate.h>
#include <thrust/tuple.h>

#include <cuda/functional>

#include "program.h"

namespace pendulums {

// All the angles, and then all the speeds.
using state = thrust::device_vector<double>;

struct random_start {
  __host__ __device__ double operator()(std::ptrdiff_t index) const {
    return noise(1, static_cast<int>(index)) % 2000 / 1000.0 - 1;
  }
};

struct forces {
  double drive;

  template <class Tuple>
  __host__ __device__ void operator()(Tuple each) const {
    const double angle = thrust::get<0>(each);
    const double speed = thrust::get<1>(each);
    thrust::get<2>(each) = speed;
    thrust::get<3>(each) = drive - 0.25 * speed - angle + angle * angle * angle / 6;
  }
};

struct add_scaled {
  double factor;

  template <class Tuple>
  __host__ __device__ void operator()(Tuple each) const {
    thrust::get<0>(each) = thrust::get<1>(each) + factor * thrust::get<2>(each);
  }
};

struct add_slopes {
  double step;

  template <class Tuple>
  __host__ __device__ void operator()(Tuple each) const {
    thrust::get<0>(each) +=
        step / 6 *
        (thrust::get<1>(each) + 2 * thrust::get<2>(each) + 2 * thrust::get<3>(each) + thrust::get<4>(each));
  }
};

inline void find_slope(const state& at, state& slope, double time) {
  const auto count = static_cast<std::ptrdiff_t>(at.size() / 2);
  const auto first =
      thrust::make_zip_iterator(at.begin(), at.begin() + count, slope.begin(), slope.begin() + count);
  thrust::for_each(first, first + count, forces{0.1 / (1 + time)});
}

template <class Op, class... States>
void for_each_element(Op op, States&... states) {
  thrust::for_each(thrust::make_zip_iterator(states.begin()...), thrust::make_zip_iterator(states.end()...),
                   op);
}

// There is a pendulum for each hundred elements, so that every call is short.
inline void run(int elements) {
  constexpr int steps = 1000;
  constexpr double step = 0.01;
  state now(2 * static_cast<size_t>(elements / 100));
  thrust::tabulate(now.begin(), now.end(), random_start{});
  state trial(now.size()), k1(now.size()), k2(now.size()), k3(now.size()), k4(now.size());
  for (int done = 0; done < steps; ++done) {
    const double time = done * step;
    find_slope(now, k1, time);
    for_each_element(add_scaled{step / 2}, trial, now, k1);
    find_slope(trial, k2, time + step / 2);
    for_each_element(add_scaled{step / 2}, trial, now, k2);
    find_slope(trial, k3, time + step / 2);
    for_each_element(add_scaled{step}, trial, now, k3);
    find_slope(trial, k4, time + step);
    for_each_element(add_slopes{step}, now, k1, k2, k3, k4);
    if (done % 100 == 99) {
      std::printf("step %d: the largest angle or speed is %.12f\n", done + 1,
                  thrust::reduce(now.begin(), now.end(), -2.0, cuda::maximum<double>()));
    }
  }
}

}  // namespace pendulums

int main(int argc, char** argv) {
  return run_timed(argc, argv, pendulums::run);
}
