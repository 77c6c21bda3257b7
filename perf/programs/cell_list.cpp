// Moves particles through a box, and after each step sorts them into a grid's cells to find crowded ones.
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include "program.h"

namespace cells {

constexpr int side = 32;
constexpr int cell_count = side * side * side;
constexpr int steps = 10;

struct particle {
  float place[3];
  float speed[3];
  float mass;
  int id;
};

struct random_particle {
  __host__ __device__ particle operator()(std::ptrdiff_t index) const {
    particle made{{}, {}, 1, static_cast<int>(index)};
    for (unsigned axis = 0; axis < 3; ++axis) {
      made.place[axis] = static_cast<float>(noise(axis, made.id) % 4096) / 4096;
      made.speed[axis] = static_cast<float>(noise(3 + axis, made.id) % 256) / 4096;
    }
    return made;
  }
};

struct drift {
  __host__ __device__ particle operator()(particle each) const {
    for (int axis = 0; axis < 3; ++axis) {
      const float place = each.place[axis] + each.speed[axis];
      each.place[axis] = place < 1 ? place : place - 1;
    }
    return each;
  }
};

struct cell_of {
  __host__ __device__ int operator()(const particle& each) const {
    int cell = 0;
    for (const float place : each.place) {
      cell = cell * side + static_cast<int>(place * side);
    }
    return cell;
  }
};

inline void run(int count) {
  thrust::device_vector<particle> particles(static_cast<size_t>(count));
  thrust::tabulate(particles.begin(), particles.end(), random_particle{});
  const thrust::counting_iterator<int> first_cell(0);
  for (int step = 0; step < steps; ++step) {
    thrust::transform(particles.begin(), particles.end(), particles.begin(), drift{});
    thrust::device_vector<int> cells(particles.size());
    thrust::transform(particles.begin(), particles.end(), cells.begin(), cell_of{});
    thrust::sort_by_key(cells.begin(), cells.end(), particles.begin());

    thrust::device_vector<int> ends(cell_count);
    thrust::upper_bound(cells.begin(), cells.end(), first_cell, first_cell + cell_count, ends.begin());
    thrust::device_vector<int> sizes(cell_count);
    thrust::adjacent_difference(ends.begin(), ends.end(), sizes.begin());
    const std::ptrdiff_t fullest = thrust::max_element(sizes.begin(), sizes.end()) - sizes.begin();
    const int end = ends.begin()[fullest];
    const particle last = particles.begin()[end - 1];
    std::printf("step %d: %td cells are empty, and the fullest, %td, ends with particle %d\n", step,
                thrust::count(sizes.begin(), sizes.end(), 0), fullest, last.id);
  }
}

}  // namespace cells

int main(int argc, char** argv) {
  return run_timed(argc, argv, cells::run);
}
