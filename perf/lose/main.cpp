// The suite whose purpose is to make thrust_ext lose to stock Thrust.
#include <perf/lose/duels.h>

int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == std::string("--conditions") && lose::core_duels.empty()) {
    return 0;
  }
  return run_rows(argc, argv, [] {
    lose::is_core = true;
    for (const action& add : lose::core_duels) {
      add();
    }
    lose::is_core = false;
    for (const action& add : machine::condition.empty() ? lose::other_duels : std::vector<action>()) {
      add();
    }
  });
}
