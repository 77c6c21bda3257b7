// Usage: mpi_plugin_host PLUGIN
#include <dlfcn.h>
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Comm communicator = MPI_COMM_NULL;
  if (argc != 2 || MPI_Init(&argc, &argv) != MPI_SUCCESS ||
      MPI_Comm_dup(MPI_COMM_WORLD, &communicator) != MPI_SUCCESS) {
    return 1;
  }
  void* const plugin = dlopen(argv[1], RTLD_NOW);
  if (plugin == nullptr) {
    return 2;
  }
  const int sum = reinterpret_cast<int (*)(MPI_Comm)>(dlsym(plugin, "use_communicator"))(communicator);
  const bool is_unloaded = dlclose(plugin) == 0 && dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) == nullptr;
  const bool has_ended = MPI_Comm_free(&communicator) == MPI_SUCCESS && MPI_Finalize() == MPI_SUCCESS;
  return sum == 42 && is_unloaded && has_ended ? 0 : 3;
}
