// Sets the ghost cells on all six faces of a grid.
#include <thrust/device_vector.h>
#include <thrust_ext/mdspan.h>

#include <algorithm>
#include <array>
#include <vector>

int main() {
  const std::size_t n = 66;
  thrust::device_vector<float> cells(n * n * n);
  cuda::std::mdspan grid(thrust::raw_pointer_cast(cells.data()), n, n, n);

  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    for (const std::size_t side : {std::size_t{0}, n - 1}) {
      std::array<std::size_t, 3> offsets{0, 0, 0}, extents{n, n, n};
      offsets[dimension] = side;
      extents[dimension] = 1;
      thrust_ext::fill(thrust::device, thrust_ext::subview(grid, offsets, extents), -1.0F);
    }
  }

  std::vector<float> result(cells.size());
  thrust::copy(cells.begin(), cells.end(), result.begin());
  return std::count(result.begin(), result.end(), 0.0F) == 64 * 64 * 64 ? 0 : 1;
}
