// Usage: plugin_host PLUGIN
// Loads, uses and unloads it several times. With CUDA, the device must then have all of its memory back.
#include <dlfcn.h>
#include <cstddef>
#include <cstdio>

#ifdef WITH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

std::size_t free_device_bytes() {
  std::size_t free_bytes = 0;
#ifdef WITH_CUDA
  std::size_t all_bytes = 0;
  return cudaMemGetInfo(&free_bytes, &all_bytes) == cudaSuccess ? free_bytes : 0;
#else
  return free_bytes;
#endif
}

bool is_used_and_unloaded(const char* path) {
  void* const plugin = dlopen(path, RTLD_NOW);
  return plugin != nullptr && reinterpret_cast<bool (*)()>(dlsym(plugin, "use_thrust"))() &&
         dlclose(plugin) == 0 && dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t free_after_first = 0;
  for (int round = 0; round != 3; ++round) {
    if (argc != 2 || !is_used_and_unloaded(argv[1])) {
      return 1;
    }
    free_after_first = round == 0 ? free_device_bytes() : free_after_first;
  }
  std::printf("unloaded, and %zu bytes were lost\n", free_after_first - free_device_bytes());
}
