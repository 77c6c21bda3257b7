// Shifts a vector that is spread over MPI ranks.
#include <thrust_ext/mpi.h>

#include <vector>

int main() {
  if (MPI_Init(nullptr, nullptr) != MPI_SUCCESS) {
    return 1;
  }
  // [example]
  thrust_ext::mpi::vector<int> source(MPI_COMM_WORLD, 1000);
  thrust_ext::mpi::vector<int> shifted(MPI_COMM_WORLD, 1100);
  thrust_ext::fill(source, 3);
  thrust_ext::transform(source, shifted.begin() + 100, thrust::placeholders::_1 + 1);

  std::vector<int> mine(shifted.local().size());
  thrust::copy(shifted.local().begin(), shifted.local().end(), mine.begin());
  // [/example]

  const bool is_right = mine.back() == 4 && mine.front() == (shifted.local_offset() == 0 ? 0 : 4);
  return MPI_Finalize() == MPI_SUCCESS && is_right ? 0 : 1;
}
