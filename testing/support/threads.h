// Runs a test on a chosen number of threads, whatever the machine has, and checks who took a call.
#pragma once

#include <testing/support/device.h>
#include <thrust/device_ptr.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

#include <optional>

#if THRUST_EXT_HAS_TBB
#include <tbb/global_control.h>
#endif

inline void with_threads(int threads, const std::function<void()>& test) {
#if THRUST_EXT_HAS_TBB
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, static_cast<size_t>(threads));
  size_t& cores = thrust_ext::detail::tbb::arena::cores();
  const size_t real_cores = std::exchange(cores, 1000);
  while (thrust_ext::detail::host::has_several_callers()) {  // An earlier test may have had several.
  }
  tbb::task_arena(threads).execute(test);
  cores = real_cores;
#elif THRUST_EXT_HAS_OMP
  size_t& cores = thrust_ext::detail::omp::team::cores();
  const size_t real_cores = std::exchange(cores, 1000);
  const int real_threads = omp_get_max_threads();
  omp_set_num_threads(threads);
  while (thrust_ext::detail::omp::team::is_crowded()) {  // An earlier test may have had several callers.
  }
  test();
  omp_set_num_threads(real_threads);
  cores = real_cores;
#else
  static_cast<void>(threads);
  test();
#endif
}

inline size_t thread_count() {
#if THRUST_EXT_HAS_TBB
  return thrust_ext::detail::tbb::arena::threads();
#elif THRUST_EXT_HAS_OMP
  return thrust_ext::detail::omp::team::threads();
#else
  return 1;
#endif
}

// From this size on, every call of these tests is ours.
inline constexpr size_t shared_size = thrust_ext::detail::host::min_shared_elements;
// A size that is ours, and lies on no edge.
inline constexpr size_t always_taken = shared_size + 9000;

// Runs `test(count, random)` round the edges of a mask, a block and a round, and round each threshold.
inline void for_each_edge(const std::function<void(size_t, std::mt19937&)>& test) {
  namespace host = thrust_ext::detail::host;
  std::mt19937 random(23);
  int threads = 0;
  for (const size_t edge : {size_t{1}, size_t{64}, host::min_block_elements, host::min_unknown_block_elements,
                            host::max_unshared_elements, shared_size + 1, host::marked_lap_elements}) {
    for (size_t count = edge - 1; count <= edge + 1; ++count) {
      SCOPED_TRACE(testing::Message() << count << " elements");
      with_threads(3 + threads++ % 5, [&] { test(count, random); });
    }
  }
}

// Makes one call of Thrust's under THRUST_EXT_PURE, which must be ours if it is long enough. Returns its
// result.
template <class Call>
auto taken(size_t count, const Call& call) {
  const with_switches pure(thrust_ext::detail::process::pure);
  std::optional<decltype(call())> result;
  const std::string trace = trace_of([&] { result.emplace(call()); });
  if (count >= shared_size) {
    EXPECT_TRUE(mentions(trace, "path=blocks"));
  }
  return *result;  // NOLINT(bugprone-unchecked-optional-access)
}

#define TAKEN(count, ...) taken(count, [&] { return __VA_ARGS__; })

template <class T>
std::vector<T> random_numbers(size_t count, std::mt19937& random) {
  std::vector<T> numbers(count);
  for (T& number : numbers) {
    if constexpr (std::is_floating_point_v<T>) {
      number = static_cast<T>(random() % 100'000) / 77 - 500;
    } else {
      number = static_cast<T>(std::uint64_t{random()} << 32U | random());
    }
  }
  return numbers;
}

// Rising keys. Some groups have one element, and some cover many blocks.
inline std::vector<int> grouped_keys(size_t count, std::mt19937& random, size_t longest = 60'000) {
  std::vector<int> keys;
  for (int key = 0; keys.size() < count; ++key) {
    const size_t most = random() % 4000 == 0 ? longest
                        : key / 300 % 3 == 1 ? 1
                        : random() % 50 == 0 ? 200
                                             : 4;
    keys.resize(std::min(count, keys.size() + 1 + random() % most), key);
  }
  return keys;
}

// With these iterators, a call needs no policy.
template <class T>
thrust::device_ptr<T> on_device(std::vector<T>& elements) {
  return thrust::device_pointer_cast(elements.data());
}

template <class Iterator>
Iterator after(Iterator first, size_t count) {
  return first + static_cast<std::ptrdiff_t>(count);
}

template <class... Iterators>
auto zipped(Iterators... iterators) {
  return thrust::make_zip_iterator(thrust::make_tuple(iterators...));
}

// Composes maps of the form a * x + b, each packed in one number. The order matters.
struct compose {
  std::uint64_t operator()(std::uint64_t first, std::uint64_t then) const {
    const std::uint64_t scale = then >> 32U | 1U;
    return (first >> 32U | 1U) * scale << 32U | static_cast<std::uint32_t>(first * scale + then);
  }
};

// An allocator for a policy, which fails once it would hold more than `limit`.
struct counting_allocator {
  using value_type = char;

  size_t limit = SIZE_MAX;
  size_t held = 0;
  size_t peak = 0;

  char* allocate(std::ptrdiff_t bytes) {
    if (held + static_cast<size_t>(bytes) > limit) {
      throw std::bad_alloc();
    }
    held += static_cast<size_t>(bytes);
    peak = std::max(peak, held);
    return new char[static_cast<size_t>(bytes)];
  }
  void deallocate(const char* memory, size_t bytes) {
    held -= bytes;
    delete[] memory;
  }
};
