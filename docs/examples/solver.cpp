// Solves a diagonal system with conjugate gradients over MPI ranks, and checks it against the same steps on
// one thread.
#include <thrust/tabulate.h>
#include <thrust_ext/mpi.h>

#include <cmath>
#include <cstdio>
#include <numeric>
#include <utility>
#include <vector>

namespace {

constexpr std::size_t unknowns = 100'003;
constexpr int steps = 8;

// Entry `i` of the diagonal is `i % 97 + 1`, and the right-hand side is all ones.
std::vector<double> solve_alone() {
  std::vector<double> x(unknowns, 0), r(unknowns, 1), p(unknowns, 1), ap(unknowns);
  double squares = unknowns;
  for (int step = 0; step < steps; ++step) {
    for (std::size_t i = 0; i < unknowns; ++i) {
      ap[i] = static_cast<double>(i % 97 + 1) * p[i];
    }
    const double alpha = squares / std::inner_product(p.begin(), p.end(), ap.begin(), 0.0);
    for (std::size_t i = 0; i < unknowns; ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * ap[i];
    }
    const double before = std::exchange(squares, std::inner_product(r.begin(), r.end(), r.begin(), 0.0));
    for (std::size_t i = 0; i < unknowns; ++i) {
      p[i] = r[i] + squares / before * p[i];
    }
  }
  return x;
}

bool solves_like_one_thread() {
  using thrust::placeholders::_1;
  using thrust::placeholders::_2;
  const auto make = [] { return thrust_ext::mpi::vector<double>(MPI_COMM_WORLD, unknowns); };
  auto a = make(), x = make(), r = make(), p = make(), ap = make();
  thrust::tabulate(a.local().begin(), a.local().end(), (_1 + static_cast<int>(a.local_offset())) % 97 + 1);

  thrust_ext::fill(r, 1);
  thrust_ext::fill(p, 1);
  double squares = thrust_ext::inner_product(r, r, 0.0);
  for (int step = 0; step < steps; ++step) {
    thrust_ext::transform(a, p, ap, _1 * _2);
    const double alpha = squares / thrust_ext::inner_product(p, ap, 0.0);
    thrust_ext::transform(x, p, x, _1 + alpha * _2);
    thrust_ext::transform(r, ap, r, _1 - alpha * _2);
    const double before = std::exchange(squares, thrust_ext::inner_product(r, r, 0.0));
    thrust_ext::transform(r, p, p, _1 + squares / before * _2);
  }

  const std::vector<double> expected = solve_alone();
  auto error = make();
  std::vector<double> mine(x.local().size());
  std::copy_n(expected.begin() + static_cast<std::ptrdiff_t>(x.local_offset()), mine.size(), mine.begin());
  thrust::copy(mine.begin(), mine.end(), error.local().begin());
  thrust_ext::transform(x, error, error, _1 - _2);
  const double worst = std::sqrt(thrust_ext::transform_reduce(error, 0.0, cuda::maximum<>{}, _1 * _1));
  const double mean = thrust_ext::reduce(x, 0.0) / unknowns;
  std::printf("mean %.6f, at most %.1e from one thread's answer\n", mean, worst);
  return worst < 1e-9 && mean > 0;
}

}  // namespace

int main() {
  if (MPI_Init(nullptr, nullptr) != MPI_SUCCESS) {
    return 1;
  }
  const bool is_right = solves_like_one_thread();
  return MPI_Finalize() == MPI_SUCCESS && is_right ? 0 : 1;
}
