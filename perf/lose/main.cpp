// The suite whose purpose is to make thrust_ext lose to stock Thrust.
#include <perf/lose/duels.h>

#include <cstdio>

int main(int argc, char** argv) try {
  lose::add_functor_duels();
  lose::add_index_duels();
  lose::add_fill_duels();
  lose::add_map_duels();
  lose::add_fold_duels();
#if THRUST_EXT_HAS_CUDA
  machine::keep_small_allocation(true);
#endif
  return run_rows(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmark failed: %s\n", error.what());
  return 1;
}
