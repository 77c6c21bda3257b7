// The scans, compactions, searches and sorts of TBB and OpenMP.
#include <perf/host/host_rows.h>

int main(int argc, char** argv) {
  return run_rows(argc, argv, [] {
    for (const size_t millions : {size_t{1}, size_t{30}}) {
      host_calls::add_scan_rows(millions * 1'000'000, std::to_string(millions) + " million");
      host_calls::add_sort_rows(millions * 1'000'000, std::to_string(millions) + " million");
    }
  });
}
