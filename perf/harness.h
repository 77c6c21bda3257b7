// A row of the benchmark: contenders that take turns at one job, each checked before it is timed.
#pragma once

#include <perf/machine.h>

struct contender {
  std::string name;
  action call;
  // Writes what `call` must write. Without one, that is what the row's rival writes.
  action reference = {};
  // Bytes read plus written, where they differ from the row's.
  size_t moved_bytes = 0;
};

struct row {
  std::string name;  // group/case/size
  size_t moved_bytes;
  size_t output_bytes;                // How far into the output buffer the contenders write.
  std::vector<contender> contenders;  // thrust_ext, its rival, and any others.
  // If given, runs untimed before every call.
  action before_each_call = {};
  // If the contenders write elsewhere, copies that into the output buffer for the check.
  action collect_output = {};
  // If given, runs once before the row.
  action prepare = {};
  // Otherwise a call that is left to stock only has its path recorded.
  bool is_timed_if_left = true;
  // Keeps what the library has learnt of earlier rows' threads from this one.
  bool has_own_thread = false;
};

// Reports the speed of each contender in GB/s.
void add_row(const row& added);

// Reports the nanoseconds that each contender takes for one of the `calls` that it makes.
void add_duel(const row& added, size_t calls = 1);

// Reports the bytes of host memory that `call(count)` needs at its peak, and ten times those of a tenth as
// many.
void add_memory_row(const std::string& name, size_t count, const std::function<void(size_t)>& call);

// Runs the rows that `add` adds, and returns the program's exit status. It takes Google Benchmark's
// arguments. Before them may come `--condition=NAME`, or `--conditions`, which lists the names.
int run_rows(int argc, char** argv, const action& add);

// Each file of rows defines this, and is a program of its own.
void add_rows();

// Page-aligned buffers of `machine::largest_bytes()` and a little more. The inputs hold noise.
byte* output_buffer();
const byte* input_buffer(size_t which);
byte* spare_buffer();

// The baseline of a job that only writes, and of one that reads as much as it writes.
contender memset_baseline(size_t bytes);
contender copy_baseline(size_t bytes);

template <class T>
std::string element_name() {
  return std::to_string(sizeof(T)) + "-byte";
}

template <class T>
std::string type_name() {
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? "float" : "double";
  } else if constexpr (std::is_integral_v<T>) {
    return std::is_same_v<T, bool> ? "bool" : "int" + std::to_string(8 * sizeof(T));
  } else {
    return element_name<T>() + " struct";
  }
}

std::string size_name(size_t bytes);

// From 4 KiB up, without `machine::large_bytes()`.
std::vector<size_t> other_sizes();
