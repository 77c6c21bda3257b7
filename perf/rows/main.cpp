// Runs the rows of one file.
#include <perf/harness.h>

int main(int argc, char** argv) {
  return run_rows(argc, argv, add_rows);
}
