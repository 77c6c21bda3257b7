// With --mpi, as two ranks under mpirun, this measures the MPI row. Without, it measures all the others.
#include <benchmark/benchmark.h>
#include <perf/harness.h>

#ifdef THRUST_EXT_PERF_MPI
#include <thrust_ext/mpi.h>
#endif

void add_fill_rows();
void add_transform_rows();
void add_map_rows();
void add_fold_rows();
void add_call_rows();
void add_view_rows();
void add_distributed_rows();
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
  }
  add_mpi_rows();
  const int status = run_rows(static_cast<int>(arguments.size()), arguments.data());
  benchmark::ClearRegisteredBenchmarks();
  check(MPI_Finalize(), "MPI_Finalize");
  return status;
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
    std::puts("Left out: the MPI row, because this was built without MPI.");
    return 0;
  }
#endif
  add_fill_rows();
  add_transform_rows();
  add_map_rows();
  add_fold_rows();
#if THRUST_EXT_HAS_CUDA
  add_call_rows();
#endif
  add_view_rows();
  add_distributed_rows();
  return run_rows(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmark failed: %s\n", error.what());
  return 1;
}
