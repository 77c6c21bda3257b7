// Fills, and calls whose cost shows only beside others: tiny ones in a loop, and those whose output is read.
#include <benchmark/benchmark.h>
#include <perf/elements.h>
#include <perf/lose/duels.h>
#include <sys/mman.h>
#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

namespace lose {
namespace {

template <class T>
void add_fill() {
  add_duels<T>("fill, " + type_name<T>(),
               [value = distinct_bytes<T>()](const auto& policy, T* out, size_t count) {
                 thrust::fill_n(policy, out, count, value);
               });
}

template <class T>
void add_zero_fill() {
  add_duels<T>("fill zeros, " + type_name<T>(),
               [](const auto& policy, T* out, size_t count) { thrust::fill(policy, out, out + count, T{}); });
}

// Stock reads in both, so that only where the writer left its output differs.
template <class Write>
void add_write_then_read(const std::string& name, Write write) {
  const auto call = [write](const auto& policy, float* out, size_t count) {
    write(policy, out, count);
    thrust::transform(stock(), out, out + count, out, ::cuda::std::negate<float>{});
  };
  add_duels<float>(name + " then read, float", call);
  auto* const out = reinterpret_cast<float*>(output_buffer());
  for (const size_t bytes : {40 * mib, 136 * mib}) {
    add_duel({row_name(name + " then read, float", size_name(bytes)), 0, bytes,
              duellists(ours(), [=](const auto& policy) { call(policy, out, bytes / 4); })});
  }
}

#if !THRUST_EXT_HAS_CUDA
// `call(policy, out)` writes `count` floats.
template <class Call>
void add_tiny_loop(const std::string& name, Call call, size_t count = 3) {
  constexpr size_t calls = 1000;
  const auto loop = [call, out = reinterpret_cast<float*>(output_buffer())](const auto& policy) {
    for (size_t i = 0; i < calls; ++i) {
      call(policy, out + 4 * i);
      benchmark::ClobberMemory();
    }
  };
  add_duel({row_name(name + " with seq in a loop, float", std::to_string(count) + " elements"), 0,
            16 * calls + 4 * count, duellists(thrust::seq, loop)},
           calls);
}

template <class Contenders>
void add_fresh_pages(const std::string& name, Contenders contenders) {
  auto* const out = reinterpret_cast<float*>(output_buffer());
  for (const size_t bytes : {2 * mib, 16 * mib, 40 * mib, 256 * mib}) {
    const auto forget_pages = [=] {
      if (madvise(out, bytes, MADV_DONTNEED) != 0) {
        throw std::runtime_error("madvise failed");
      }
    };
    add_if_taken({row_name(name + " on fresh pages, float", size_name(bytes)), 0, bytes,
                  contenders(out, bytes / 4), forget_pages});
  }
}

// `write(policy, out, count)` is timed on the device system, and on one thread as for a `host_vector`.
template <class Write>
void add_new_vectors(const std::string& name, Write write) {
  const auto on = [=](auto policy) {
    return [=](float* out, size_t count) {
      return duellists(policy, [=](const auto& each) { write(each, out, count); });
    };
  };
  add_fresh_pages(name, on(ours()));
  if (THRUST_DEVICE_SYSTEM != THRUST_DEVICE_SYSTEM_CPP) {
    add_fresh_pages(name + " with seq", on(thrust::seq));
  }
}
#endif

void add_fill_duels() {
  add_fill<rgb>();
  add_fill<float>();
  add_fill<point>();
  add_fill<record<int, 25>>();
  add_zero_fill<byte>();
  add_zero_fill<float>();

  const auto fill = [](const auto& policy, float* out, size_t count) {
    thrust::fill_n(policy, out, count, 7.0F);
  };
  const auto negate = [in = input<float>()](const auto& policy, float* out, size_t count) {
    thrust::transform(policy, in, in + count, out, ::cuda::std::negate<float>{});
  };
  add_write_then_read("fill", fill);
  add_write_then_read("transform", negate);
#if !THRUST_EXT_HAS_CUDA
  const auto copy = [in = input<float>()](const auto& policy, float* out, size_t count) {
    thrust::copy_n(policy, in, count, out);
  };
  add_new_vectors("fill", fill);
  add_new_vectors("fill zeros", [](const auto& policy, float* out, size_t count) {
    thrust::fill_n(policy, out, count, 0.0F);
  });
  add_new_vectors("copy", copy);
  add_new_vectors("transform", negate);
  add_duels<float>("copy, float", copy);
  add_tiny_loop("fill", [](const auto& policy, float* out) { thrust::fill(policy, out, out + 3, 1.0F); });
  add_tiny_loop(
      "sequence of ints",
      [](const auto& policy, float* out) {
        thrust::sequence(policy, reinterpret_cast<int*>(out), reinterpret_cast<int*>(out) + 300);
      },
      300);
  add_tiny_loop("transform", [in = input<float>()](const auto& policy, float* out) {
    thrust::transform(policy, in, in + 3, in + 3, out, ::cuda::std::plus<float>{});
  });
#endif
}

const listed_in fill_duels(other_duels, add_fill_duels);

}  // namespace
}  // namespace lose
