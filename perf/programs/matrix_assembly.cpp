// Assembles a sparse matrix from the entries of a mesh's triangles, anew for each step of a simulation.
#include <thrust/binary_search.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <cmath>

#include "program.h"

namespace assembly {

template <class T>
using array = thrust::device_vector<T>;

constexpr int entries_per_triangle = 9;
constexpr int steps = 6;

// Each square of a grid is two triangles. A mesh generator lists them in no order.
struct write_entry {
  int side;
  int step;
  int* rows;
  int* columns;
  double* values;

  __host__ __device__ int node(int triangle, int corner) const {
    const int square =
        static_cast<int>(noise(1, triangle / 2) % static_cast<unsigned>(side * (side - 1) - 1));
    return square + (corner == 0 ? 1 : corner == 1 ? side : triangle % 2 * (side + 1));
  }

  __host__ __device__ void operator()(int entry) const {
    const int triangle = entry / entries_per_triangle;
    const int row = entry / 3 % 3;
    const int column = entry % 3;
    rows[entry] = node(triangle, row);
    columns[entry] = node(triangle, column);
    values[entry] = (row == column ? 2.0 : -0.5) * (1 + noise(static_cast<unsigned>(step), triangle) % 8);
  }
};

inline void run(int entries) {
  const int side = 2 + static_cast<int>(std::sqrt(entries / (2 * entries_per_triangle)));
  const thrust::counting_iterator<int> zero(0);
  array<int> rows(static_cast<size_t>(entries));
  array<int> columns(rows.size());
  array<double> values(rows.size());
  array<int> matrix_rows(rows.size());
  array<int> matrix_columns(rows.size());
  array<double> matrix_values(rows.size());
  array<int> row_starts(static_cast<size_t>(side * side + 1));
  for (int step = 0; step < steps; ++step) {
    thrust::for_each(zero, zero + entries,
                     write_entry{side, step, rows.data().get(), columns.data().get(), values.data().get()});
    const auto places = thrust::make_zip_iterator(rows.begin(), columns.begin());
    thrust::sort_by_key(places, places + entries, values.begin());
    const auto ends = thrust::reduce_by_key(
        places, places + entries, values.begin(),
        thrust::make_zip_iterator(matrix_rows.begin(), matrix_columns.begin()), matrix_values.begin());
    const std::ptrdiff_t nonzeros = ends.second - matrix_values.begin();
    thrust::lower_bound(matrix_rows.begin(), matrix_rows.begin() + nonzeros, zero, zero + side * side + 1,
                        row_starts.begin());
    const int middle_start = row_starts[row_starts.size() / 2];
    std::printf("step %d: %td nonzeros that sum to %.1f, and the middle row starts at %d\n", step, nonzeros,
                thrust::reduce(matrix_values.begin(), ends.second), middle_start);
  }
}

}  // namespace assembly

int main(int argc, char** argv) {
  return run_timed(argc, argv, assembly::run);
}
