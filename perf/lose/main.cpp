// The suite whose purpose is to make thrust_ext lose to stock Thrust.
#include <perf/lose/duels.h>

int main(int argc, char** argv) {
  return run_rows(argc, argv, [] {
    lose::add_functor_duels();
    lose::add_index_duels();
    lose::add_fill_duels();
    lose::add_map_duels();
    lose::add_fold_duels();
#if THRUST_EXT_HAS_CUDA
    machine::keep_small_allocation(true);
#endif
  });
}
