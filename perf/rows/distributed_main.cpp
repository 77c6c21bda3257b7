// With --mpi, as two ranks under mpirun, this measures the MPI rows. Without, it measures the others.
#include <perf/harness.h>

#include <iostream>

#ifdef THRUST_EXT_PERF_MPI
#include <thrust_ext/mpi.h>
#endif

void add_mpi_rows();

namespace {

#ifdef THRUST_EXT_PERF_MPI
int run_mpi_rows(int argc, char** argv) {
  using thrust_ext::detail::mpi::check;
  check(MPI_Init(nullptr, nullptr), "MPI_Init");
  int rank = 0;
  check(MPI_Comm_rank(MPI_COMM_WORLD, &rank), "MPI_Comm_rank");
  std::vector<char*> arguments(argv, argv + argc);
  std::string discard = "--benchmark_out=/dev/null";
  if (rank != 0) {
    arguments.push_back(discard.data());
    std::cout.setstate(std::ios::failbit);  // Rank 0 prints the rows.
  }
  const int status = run_rows(static_cast<int>(arguments.size()), arguments.data(), add_mpi_rows);
  if (status != 0) {
    return status;  // The other rank may be waiting in a collective. This makes mpirun end it.
  }
  check(MPI_Finalize(), "MPI_Finalize");
  return 0;
}
#endif

}  // namespace

int main(int argc, char** argv) try {
#ifdef THRUST_EXT_PERF_MPI
  if (argc > 1 && argv[1] == std::string("--mpi")) {
    argv[1] = argv[0];
    return run_mpi_rows(argc - 1, argv + 1);
  }
#else
  if (argc > 1 && argv[1] == std::string("--mpi")) {
    std::puts("Left out: the MPI rows, because this was built without MPI.");
    return 0;
  }
#endif
  return run_rows(argc, argv, add_rows);
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmark failed: %s\n", error.what());
  return 1;
}
