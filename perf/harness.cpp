#include <benchmark/benchmark.h>
#include <perf/harness.h>
#include <thrust/fill.h>
#include <thrust/transform.h>

#include <algorithm>
#include <chrono>

namespace {

constexpr int rounds = THRUST_EXT_HAS_CUDA ? 15 : 5;
constexpr double min_sample_seconds = 0.002;
constexpr size_t slack_bytes = 64 * kib;

bool any_result_was_wrong = false;

double seconds_per_call(const action& call, size_t calls) {
  machine::wait();
  const auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < calls; ++i) {
    call();
  }
  machine::wait();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
         static_cast<double>(calls);
}

// Covers the bytes round the output too.
std::uint64_t checksum_after(const row& job, const action& call) {
  const size_t checked_bytes = job.output_bytes / 8 * 8 + slack_bytes / 2;
  machine::scramble(output_buffer(), checked_bytes, 0);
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
  const contender& baseline = job.contenders[1];
  const std::uint64_t expected = checksum_of(baseline);
  for (const contender& each : job.contenders) {
    const std::uint64_t actual = &each == &baseline ? expected : checksum_of(each);
    if (actual != (each.reference ? checksum_after(job, each.reference) : expected)) {
      return &each;
    }
  }
  return nullptr;
}

// Quick calls run back to back, after one that leaves the caches as this contender would.
double sample_seconds(const row& job, const action& call) {
  if (job.before_each_call) {
    job.before_each_call();
    return seconds_per_call(call, 1);
  }
  const double once = seconds_per_call(call, 1);
  return once > 4 * min_sample_seconds
             ? once
             : seconds_per_call(call,
                                static_cast<size_t>(min_sample_seconds / seconds_per_call(call, 1)) + 1);
}

// Each contender's counter is its GB/s in its median round.
void measure(benchmark::State& state, const row& job) {
  if (const contender* const wrong = find_wrong_contender(job)) {
    any_result_was_wrong = true;
    state.SkipWithError((wrong->name + " wrote the wrong bytes").c_str());
    return;
  }
  std::vector<std::vector<double>> samples(job.contenders.size());
  while (state.KeepRunning()) {
    for (size_t i = 0; i < samples.size(); ++i) {
      samples[i].push_back(sample_seconds(job, job.contenders[i].call));
    }
    state.SetIterationTime(samples[0].back());
  }
  for (size_t i = 0; i < samples.size(); ++i) {
    std::sort(samples[i].begin(), samples[i].end());
    const contender& each = job.contenders[i];
    const size_t moved_bytes = each.moved_bytes != 0 ? each.moved_bytes : job.moved_bytes;
    state.counters[each.name] = static_cast<double>(moved_bytes) / samples[i][samples[i].size() / 2] / 1e9;
  }
}

byte* allocate_noise(std::uint64_t seed) {
  const size_t bytes = machine::largest_bytes() + slack_bytes;
  byte* const memory = machine::allocate(bytes);
  machine::scramble(memory, bytes, seed);
  return memory;
}

}  // namespace

void add_row(const row& added) {
  benchmark::RegisterBenchmark(added.name.c_str(), measure, added)
      ->Iterations(rounds)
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

contender set_ceiling(size_t bytes) {
  byte* const out = output_buffer();
  bytes = bytes / 64 * 64;
  return {"ceiling", [=] { machine::set_at_ceiling(out, bytes, 7); },
          [=] { thrust::fill_n(ours(), out, bytes, byte{7}); }, bytes};
}

contender copy_ceiling(size_t bytes) {
  byte* const out = output_buffer();
  const byte* const in = input_buffer(0);
  return {"ceiling", [=] { machine::copy_at_ceiling(out, in, bytes); },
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

bool all_results_were_right() {
  return !any_result_was_wrong;
}
