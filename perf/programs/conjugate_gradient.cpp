// Ten implicit steps of heat flow on a square plate, each solved by conjugate gradients.
#include <thrust/functional.h>
#include <thrust/inner_product.h>
#include <thrust/reduce.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include <cmath>

#include "program.h"

namespace heat {

using field = thrust::device_vector<float>;

struct initial_heat {
  __host__ __device__ float operator()(std::ptrdiff_t cell) const {
    return static_cast<float>(noise(1, static_cast<int>(cell)) % 1000) / 10;
  }
};

// One row of (I - rate * Laplacian) * x. The plate's surroundings stay at zero.
struct matrix_row {
  const float* x;
  int side;
  float rate;

  __host__ __device__ float operator()(std::ptrdiff_t index) const {
    const int cell = static_cast<int>(index);
    const int row = cell / side;
    const int column = cell % side;
    const float around = (row > 0 ? x[cell - side] : 0) + (row + 1 < side ? x[cell + side] : 0) +
                         (column > 0 ? x[cell - 1] : 0) + (column + 1 < side ? x[cell + 1] : 0);
    return x[cell] + rate * (4 * x[cell] - around);
  }
};

inline void multiply(const field& x, int side, field& product) {
  thrust::tabulate(product.begin(), product.end(), matrix_row{x.data().get(), side, 4});
}

inline float dot(const field& a, const field& b) {
  return thrust::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
}

inline void run(int elements) {
  using thrust::placeholders::_1;
  using thrust::placeholders::_2;
  const int side = static_cast<int>(std::sqrt(elements));
  field x(static_cast<size_t>(side * side));
  field residual(x.size());
  field direction(x.size());
  field product(x.size());
  thrust::tabulate(x.begin(), x.end(), initial_heat{});

  for (int step = 0; step < 10; ++step) {
    multiply(x, side, product);
    thrust::transform(x.begin(), x.end(), product.begin(), residual.begin(), _1 - _2);
    direction = residual;
    float error = dot(residual, residual);
    const float goal = error * 1e-6F;
    for (int iteration = 0; iteration < 50 && error > goal; ++iteration) {
      multiply(direction, side, product);
      const float alpha = error / dot(direction, product);
      thrust::transform(x.begin(), x.end(), direction.begin(), x.begin(), _1 + alpha * _2);
      thrust::transform(residual.begin(), residual.end(), product.begin(), residual.begin(), _1 - alpha * _2);
      const float next_error = dot(residual, residual);
      thrust::transform(residual.begin(), residual.end(), direction.begin(), direction.begin(),
                        _1 + next_error / error * _2);
      error = next_error;
    }
    std::printf("step %d: heat %.17g\n", step, thrust::reduce(x.begin(), x.end(), 0.0));
  }
}

}  // namespace heat

int main(int argc, char** argv) {
  return run_timed(argc, argv, heat::run);
}
