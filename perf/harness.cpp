#include <benchmark/benchmark.h>
#include <malloc.h>
#include <perf/crowd.h>
#include <perf/harness.h>
#include <thrust/fill.h>
#include <thrust/transform.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <future>
#include <memory>
#include <numeric>

namespace {

constexpr int rounds = THRUST_EXT_HAS_CUDA ? 15 : 5;
// A duel's rounds depend only on how long they take, and never on who is ahead.
constexpr int min_duel_rounds = 3;
constexpr int max_duel_rounds = 15;
constexpr double duel_seconds = 0.06;
constexpr double min_sample_seconds = 0.0005;
constexpr size_t slack_bytes = 64 * kib;

bool any_result_was_wrong = false;

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double seconds_per_call(const action& call, size_t calls) {
  const action repeat = [&] {
    for (size_t i = 0; i < calls; ++i) {
      call();
    }
    machine::wait();
  };
  machine::wait();
  const auto start = std::chrono::steady_clock::now();
  if (machine::condition == machine::many_callers) {
    static crowd callers(THRUST_EXT_HAS_CUDA ? 16 : 4);
    callers.run(repeat);
  } else {
    repeat();
  }
  return seconds_since(start) / static_cast<double>(calls);
}

// Covers the bytes round the output too.
std::uint64_t checksum_after(const row& job, const action& call) {
  const size_t checked_bytes = job.output_bytes / 8 * 8 + slack_bytes / 2;
  machine::scramble(output_buffer(), checked_bytes, 0);
  if (job.before_each_call) {
    job.before_each_call();
  }
  call();
  machine::wait();
  return machine::checksum(output_buffer(), checked_bytes);
}

const contender* find_wrong_contender(const row& job) {
  const auto checksum_of = [&](const contender& each) {
    return checksum_after(job, [&] {
      each.call();
      if (job.collect_output) {
        job.collect_output();
      }
    });
  };
  const contender& rival = job.contenders[1];
  const std::uint64_t expected = checksum_of(rival);
  for (const contender& each : job.contenders) {
    const std::uint64_t actual = &each == &rival || each.name == "twin" ? expected : checksum_of(each);
    if (actual != (each.reference ? checksum_after(job, each.reference) : expected)) {
      return &each;
    }
  }
  return nullptr;
}

// Quick calls run back to back, after one that leaves the caches as this contender would.
double sample_seconds(const row& job, const action& call) {
  static const action prepare_condition = machine::preparation_for_condition();
  if (job.before_each_call || prepare_condition) {
    (job.before_each_call ? job.before_each_call : prepare_condition)();
    return seconds_per_call(call, 1);
  }
  const double once = seconds_per_call(call, 1);
  return once > 4 * min_sample_seconds
             ? once
             : seconds_per_call(call,
                                static_cast<size_t>(min_sample_seconds / seconds_per_call(call, 1)) + 1);
}

// The paths that thrust_ext traces during the row's call, or "stock".
std::string path_of(const row& job) {
  namespace process = thrust_ext::detail::process;
  if (job.before_each_call) {
    job.before_each_call();
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> trace(std::tmpfile(), std::fclose);
  const int real_stderr = dup(STDERR_FILENO);
  if (trace == nullptr || real_stderr < 0 || dup2(fileno(trace.get()), STDERR_FILENO) < 0) {
    throw std::runtime_error("the trace could not be sent to a temporary file");
  }
  const unsigned before = std::exchange(process::switches, process::switches | process::traces);
  seconds_per_call(job.contenders[0].call, 1);
  process::switches = before;
  dup2(real_stderr, STDERR_FILENO);
  close(real_stderr);

  std::string paths;
  std::fseek(trace.get(), 0, SEEK_SET);
  for (char word[64]; std::fscanf(trace.get(), "%63s", word) == 1;) {
    if (std::strncmp(word, "path=", 5) == 0 && paths.find(word + 5) == std::string::npos) {
      paths += (paths.empty() ? "" : "+") + std::string(word + 5);
    }
  }
  return paths.empty() ? "stock" : paths;
}

// The seconds that each contender of a row has taken in each round.
class timings {
 public:
  explicit timings(const row& job)
      : job_(job), samples_(job.contenders.size()), order_(job.contenders.size()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  // Returns whether the row is to be timed.
  bool check(benchmark::State& state) const {
    if (job_.prepare) {
      job_.prepare();
    }
    const std::string path = path_of(job_);
    state.SetLabel(path);
    if (path == "stock" && !job_.is_timed_if_left) {
      while (state.KeepRunning()) {
      }
      return false;
    }
    if (const contender* const wrong = find_wrong_contender(job_)) {
      any_result_was_wrong = true;
      state.SkipWithError((wrong->name + " wrote the wrong bytes").c_str());
      return false;
    }
    return true;
  }

  void run(benchmark::State& state) {
    while (state.KeepRunning()) {
      add_round();
      state.SetIterationTime(samples_[0].back());
    }
  }

  // The contenders go through every order, so that none always comes first or follows the same one.
  void add_round() {
    std::next_permutation(order_.begin(), order_.end());
    for (const size_t i : order_) {
      samples_[i].push_back(sample_seconds(job_, job_.contenders[i].call));
    }
  }

  double median(size_t contender) const {
    std::vector<double> sorted = samples_[contender];
    std::sort(sorted.begin(), sorted.end());
    return sorted[sorted.size() / 2];
  }

 private:
  const row& job_;
  std::vector<std::vector<double>> samples_;
  std::vector<size_t> order_;
};

void measure_speeds(benchmark::State& state, const row& job) {
  if (timings taken(job); taken.check(state)) {
    taken.run(state);
    for (size_t i = 0; i < job.contenders.size(); ++i) {
      const contender& each = job.contenders[i];
      const size_t moved_bytes = each.moved_bytes != 0 ? each.moved_bytes : job.moved_bytes;
      state.counters[each.name] = static_cast<double>(moved_bytes) / taken.median(i) / 1e9;
    }
  }
}

void measure_duel(benchmark::State& state, const row& job, size_t calls) {
  if (timings taken(job); taken.check(state)) {
    const auto nanoseconds = [&](size_t i) { return taken.median(i) * 1e9 / static_cast<double>(calls); };
    machine::time_under_condition([&] {
      const auto start = std::chrono::steady_clock::now();
      taken.run(state);
      for (int done = min_duel_rounds; done < max_duel_rounds && seconds_since(start) < duel_seconds;
           done += 2) {
        taken.add_round();
        taken.add_round();
      }
    });
    for (size_t i = 0; i < job.contenders.size(); ++i) {
      state.counters[job.contenders[i].name] = nanoseconds(i);
    }
  }
}

double resident_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * kib;
}

double peak_bytes(const action& call) {
  call();  // What only the first call allocates does not grow with the count.
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // Forgets the peak so far.
  const double before = resident_bytes("VmRSS:");
  call();
  return resident_bytes("VmHWM:") - before;
}

byte* allocate_noise(std::uint64_t seed) {
  const size_t bytes = machine::largest_bytes() + slack_bytes;
  byte* const memory = machine::allocate(bytes);
  machine::scramble(memory, bytes, seed);
  return memory;
}

}  // namespace

void add_memory_row(const std::string& name, size_t count, const std::function<void(size_t)>& call) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    while (state.KeepRunning()) {
      state.counters["tenths"] = 10 * peak_bytes([&] { call(count / 10); });
      state.counters["thrust_ext"] = peak_bytes([&] { call(count); });
    }
  })->Iterations(1);
}

void add_row(const row& added) {
  benchmark::RegisterBenchmark(added.name.c_str(), measure_speeds, added)
      ->Iterations(rounds)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

void add_duel(const row& added, size_t calls) {
  const auto measure = [=](benchmark::State& state) {
    std::async(added.has_own_thread ? std::launch::async : std::launch::deferred, [&] {
      measure_duel(state, added, calls);
    }).get();
  };
  benchmark::RegisterBenchmark(added.name.c_str(), measure)
      ->Iterations(min_duel_rounds)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

byte* output_buffer() {
  static byte* const memory = allocate_noise(0);
  return memory;
}

const byte* input_buffer(size_t which) {
  static const byte* const memory[] = {allocate_noise(1), allocate_noise(2)};
  return memory[which];
}

byte* spare_buffer() {
  static byte* const memory = allocate_noise(3);
  return memory;
}

contender memset_baseline(size_t bytes) {
  byte* const out = output_buffer();
  bytes = bytes / 64 * 64;
  return {"baseline", [=] { machine::set_bytes(out, bytes, 7); },
          [=] { thrust::fill_n(ours(), out, bytes, byte{7}); }, bytes};
}

contender copy_baseline(size_t bytes) {
  byte* const out = output_buffer();
  const byte* const in = input_buffer(0);
  return {"baseline", [=] { machine::copy_bytes(out, in, bytes); },
          [=] { thrust::transform(ours(), in, in + bytes, out, thrust::placeholders::_1); }, 2 * bytes};
}

std::string size_name(size_t bytes) {
  return bytes >= gib   ? std::to_string(bytes / gib) + " GiB"
         : bytes >= mib ? std::to_string(bytes / mib) + " MiB"
                        : std::to_string(bytes / kib) + " KiB";
}

std::vector<size_t> other_sizes() {
  std::vector<size_t> sizes;
  for (size_t bytes = 4 * kib; bytes < machine::large_bytes(); bytes *= 4) {
    sizes.push_back(bytes);
  }
  if (machine::largest_bytes() > machine::large_bytes()) {
    sizes.push_back(machine::largest_bytes());
  }
  return sizes;
}

int run_rows(int argc, char** argv, const action& add) try {
  const std::vector<std::string> known = machine::conditions();
  if (const std::string first = argc > 1 ? argv[1] : ""; first == "--conditions") {
    std::for_each(known.begin(), known.end(), [](const std::string& each) { std::puts(each.c_str()); });
    return 0;
  } else if (first.rfind("--condition=", 0) == 0) {
    machine::condition = first.substr(first.find('=') + 1);
    if (std::count(known.begin(), known.end(), machine::condition) == 0) {
      throw std::invalid_argument("this system has no condition \"" + machine::condition + '"');
    }
    argv[1] = argv[0];
    --argc, ++argv;
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  add();
  benchmark::AddCustomContext("machine", machine::description());
  benchmark::AddCustomContext("peak", std::to_string(std::lround(machine::peak_bandwidth())));
  benchmark::AddCustomContext("cccl", std::to_string(THRUST_MAJOR_VERSION) + "." +
                                          std::to_string(THRUST_MINOR_VERSION) + "." +
                                          std::to_string(THRUST_SUBMINOR_VERSION));
  machine::run_under_condition([] { benchmark::RunSpecifiedBenchmarks(); });
  benchmark::ClearRegisteredBenchmarks();  // Some hold vectors, which must not outlive MPI.
  return any_result_was_wrong ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmark failed: %s\n", error.what());
  return 1;
}
