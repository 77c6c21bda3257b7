// Calls whose time depends on what the process has done before. It is built with the drop-in and without, and
// prints a row's name and its nanoseconds on each line.
#include <thrust/device_malloc.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/memory.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

namespace {

using thrust::placeholders::_1;

volatile double last_result = 0;

template <class Call>
double nanoseconds_of(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

template <class Call>
void time_first(const char* name, const Call& call) {
  std::printf("lose first call/%s/1 million\t%.0f\n", name, nanoseconds_of(call));
}

#ifdef __CUDACC__
template <class Call>
void time_repeated(const char* name, const Call& call) {
  std::vector<double> times(160);
  std::generate(times.begin(), times.end(), [&] { return nanoseconds_of(call); });
  std::sort(times.begin(), times.end());
  std::printf("calls, repeated/%s\t%.0f\n", name, times[times.size() / 2]);
}

// A pool at its best: it lends the same memory each time.
struct ideal_pool {
  using value_type = char;
  thrust::device_ptr<char> memory = thrust::device_malloc<char>(size_t{64} << 20U);
  char* allocate(size_t /*bytes*/) const { return memory.get(); }
  static void deallocate(char* /*memory*/, size_t /*bytes*/) {}
};

void time_repeated_calls(const float* values, ideal_pool& pool) {
  const auto sum = [=](int count) {
    return [=] { last_result = thrust::reduce(thrust::device, values, values + count); };
  };
  time_repeated("sum, no small allocation/1 million", sum(1'000'000));
  const auto work_arrays = thrust::get_temporary_buffer<char>(thrust::device, 16 << 20);
  time_repeated("sum, beside 16 MiB of work arrays/1 million", sum(1'000'000));
  thrust::return_temporary_buffer(thrust::device, work_arrays.first, work_arrays.second);

  thrust::device_vector<unsigned> keys(10'000'000, 1);
  const auto sort_with = [&](auto policy) {
    return [&keys, policy] {
      thrust::tabulate(keys.begin(), keys.end(), _1 * 2654435761U);
      thrust::sort(policy, keys.begin(), keys.end());
    };
  };
  time_repeated("sort/10 million", sort_with(thrust::device));
  time_repeated("sort, with an ideal pool/10 million", sort_with(thrust::device(pool)));

  const thrust::device_vector<int> small(1);
  time_repeated("sum, beside a small allocation/1,000", sum(1000));
  time_repeated("find, beside a small allocation/1,000",
                [=] { last_result = thrust::find(thrust::device, values, values + 1000, 0) == values; });
}
#endif

}  // namespace

int main() try {
  constexpr int count = 1'000'000;
  float* const first = thrust::device_malloc<float>(count).get();
  float* const last = first + count;
  time_first("fill", [=] { thrust::fill(thrust::device, first, last, 1.0F); });
#ifdef __CUDACC__
  ideal_pool pool;
  time_first("reduce with the program's pool",
             [&] { last_result = thrust::reduce(thrust::device(pool), first, last, 0.0); });
#endif
  time_first("reduce", [=] { last_result = thrust::reduce(thrust::device, first, last); });
  time_first("transform", [=] { thrust::transform(thrust::device, first, last, first, _1 + 1.0F); });
  time_first("find", [=] { last_result = thrust::find(thrust::device, first, last, 0) == last; });
#ifdef __CUDACC__
  time_repeated_calls(first, pool);
#endif
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "failed: %s\n", error.what());
  return 1;
}
