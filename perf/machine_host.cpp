#include <perf/machine.h>
#include <sys/mman.h>
#include <thrust_ext/system/host/processor.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>
#include <new>

#ifdef __x86_64__
#include <emmintrin.h>
#endif
#if THRUST_EXT_HAS_TBB
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#elif THRUST_EXT_HAS_OMP
#include <omp.h>
#endif

namespace machine {
namespace {

const std::string crowded = "more threads than cores";
const std::string alone = "one thread";

#if THRUST_EXT_HAS_TBB
size_t threads() {
  return static_cast<size_t>(tbb::this_task_arena::max_concurrency());
}

// Calls `work(begin, end)` on parts of [0, bytes), small enough that a slow thread holds up no other.
template <class Work>
void on_all_threads(size_t bytes, Work work) {
  tbb::parallel_for(size_t{0}, bytes, mib, [&](size_t begin) { work(begin, std::min(bytes, begin + mib)); });
}
#elif THRUST_EXT_HAS_OMP
size_t threads() {
  return static_cast<size_t>(omp_get_max_threads());
}

template <class Work>
void on_all_threads(size_t bytes, Work work) {
#pragma omp parallel for schedule(dynamic)
  for (size_t begin = 0; begin < bytes; begin += mib) {
    work(begin, std::min(bytes, begin + mib));
  }
}
#else
size_t threads() {
  return 1;
}

template <class Work>
void on_all_threads(size_t bytes, Work work) {
  work(size_t{0}, bytes);
}
#endif

// A bare loop of non-temporal stores, a line at a time. `first` and `bytes` are multiples of 64.
template <class Source>
void stream_lines(byte* first, size_t bytes, Source line_at) {
  on_all_threads(bytes, [=](size_t begin, size_t end) {
    const Source local_line_at = line_at;
    byte* const out = first;
    for (size_t offset = begin; offset < end; offset += 64) {
      const byte* const line = local_line_at(offset);
#ifdef __x86_64__
#pragma GCC unroll 4
      for (size_t i = 0; i < 64; i += 16) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(out + offset + i),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(line + i)));
      }
#else
      std::memcpy(out + offset, line, 64);
#endif
    }
#ifdef __x86_64__
    _mm_sfence();
#endif
  });
}

}  // namespace

std::vector<std::string> conditions() {
  return threads() == 1 ? std::vector{many_callers} : std::vector{many_callers, crowded, alone, limited};
}

void run_under_condition(const action& run) {
  [[maybe_unused]] const auto wanted =
      condition == alone ? 1 : static_cast<int>(threads()) * (condition == crowded ? 4 : 1);
#if THRUST_EXT_HAS_TBB
  if (condition == limited) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 1);
    run();
    return;
  }
  if (condition == crowded || condition == alone) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                    static_cast<size_t>(wanted));
    tbb::task_arena(wanted).execute(run);
    return;
  }
#elif THRUST_EXT_HAS_OMP
  if (condition == limited) {
    // A league of one team limits the threads as OMP_THREAD_LIMIT does.
#pragma omp teams num_teams(1) thread_limit(1)
    run();
    return;
  }
  omp_set_num_threads(wanted);
#endif
  run();
}

void time_under_condition(const action& rounds) {
  rounds();
}

action preparation_for_condition() {
  return {};
}

std::string description() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  std::string model = "an unknown processor";
  for (std::string line; std::getline(cpuinfo, line);) {
    if (line.rfind("model name", 0) == 0) {
      model = line.substr(line.find(':') + 2);
    }
  }
  const std::string team = std::to_string(threads()) + " threads of " + model;
  return THRUST_EXT_HAS_TBB   ? "TBB, " + team
         : THRUST_EXT_HAS_OMP ? "OpenMP, " + team
                              : "Sequential on " + model;
}

double peak_bandwidth() {
  return 0;
}

size_t large_bytes() {
  return thrust_ext::detail::host::this_processor().holds(64 * mib + 1, threads()) ? gib : 256 * mib;
}

size_t largest_bytes() {
  return large_bytes();
}

byte* allocate(size_t bytes) {
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return static_cast<byte*>(pages);
}

void wait() {}

void scramble(byte* first, size_t bytes, std::uint64_t seed) {
  on_all_threads(bytes, [=](size_t begin, size_t end) {
    for (size_t i = begin / 8; i < end / 8; ++i) {
      const std::uint64_t word = noise(seed, i);
      std::memcpy(first + 8 * i, &word, 8);
    }
  });
}

std::uint64_t checksum(const byte* first, size_t bytes) {
  std::atomic<std::uint64_t> total{0};
  on_all_threads(bytes, [&](size_t begin, size_t end) {
    std::uint64_t sum = 0;
    for (size_t i = begin / 8; i < end / 8; ++i) {
      std::uint64_t word = 0;
      std::memcpy(&word, first + 8 * i, 8);
      sum += mix(word + mix(i));
    }
    total += sum;
  });
  return total;
}

void set_bytes(byte* first, size_t bytes, byte value) {
  byte line[64];
  std::memset(line, value, sizeof(line));
  stream_lines(first, bytes, [&line](size_t /*offset*/) { return line; });
}

void copy_bytes(byte* to, const byte* from, size_t bytes) {
  stream_lines(to, bytes, [from](size_t offset) {
    __builtin_prefetch(from + offset + 2 * kib);
    return from + offset;
  });
}

}  // namespace machine
