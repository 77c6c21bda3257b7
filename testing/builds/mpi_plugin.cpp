// A library that uses a communicator of the program's, and is then unloaded.
#include <thrust_ext/mpi.h>

extern "C" int use_communicator(MPI_Comm communicator) {
  thrust_ext::mpi::vector<int> ones(communicator, 42);
  thrust_ext::fill(ones, 1);
  return thrust_ext::reduce(ones, 0);
}
