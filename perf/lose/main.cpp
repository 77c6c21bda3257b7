// The suite whose purpose is to make thrust_ext lose to stock Thrust.
#include <perf/lose/duels.h>

int main(int argc, char** argv) {
  return run_rows(argc, argv, [] {
    for (const action& add : lose::core_duels) {
      add();
    }
    for (const action& add : machine::condition.empty() ? lose::other_duels : std::vector<action>()) {
      add();
    }
  });
}
