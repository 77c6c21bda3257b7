// One call of each family of algorithms, on bytes and on floats. It is quick to build and to run.
#include <perf/elements.h>
#include <perf/elementwise.h>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>

#include <cuda/functional>

namespace {

template <class T>
std::string summary_name(const std::string& call, const std::string& size) {
  return "summary/" + call + ", " + type_name<T>() + "/" + size;
}

template <class T>
void add_writers() {
  using elementwise::needs;
  using elementwise::plus_one;
  using triple = record<T, 3>;
  constexpr size_t size = sizeof(T);
  const size_t bytes = machine::large_bytes();
  const auto* const a = reinterpret_cast<const T*>(input_buffer(0));
  const auto* const b = reinterpret_cast<const T*>(input_buffer(1));
  auto* const out = reinterpret_cast<T*>(output_buffer());
  const auto add = [&](const std::string& name, const needs& each, auto call) {
    row made =
        elementwise::make_row(summary_name<T>(name, size_name(bytes)), each, bytes / each.output_bytes, call);
    made.contenders.push_back(each.moved_bytes == each.output_bytes ? memset_baseline(bytes)
                                                                    : copy_baseline(bytes));
    add_row(made);
  };

  add("fill", {size, size}, [=](auto on, size_t n) { thrust::fill_n(on, out, n, T{7}); });
  add("fill, unaligned", {size, size}, [=](auto on, size_t n) { thrust::fill_n(on, out + 1, n, T{7}); });
  add("fill of structs of three", {3 * size, 3 * size},
      [=](auto on, size_t n) { thrust::fill_n(on, reinterpret_cast<triple*>(out), n, triple{{1, 2, 3}}); });
  add("sequence", {size, size}, [=](auto on, size_t n) { thrust::sequence(on, out, out + n); });
  add("transform", {2 * size, size},
      [=](auto on, size_t n) { thrust::transform(on, a, a + n, out, plus_one<T>{}); });
  add("transform from a zip", {3 * size, size}, [=](auto on, size_t n) {
    const auto both = elementwise::zip(a, b);
    thrust::transform(on, both, both + n, out, elementwise::sum_of_tuple<T>{});
  });
  add("for_each", {2 * size, size},
      [=](auto on, size_t n) { thrust::for_each_n(on, out, n, elementwise::increment<T>{}); });
}

template <class T>
void add_readers() {
  const size_t bytes = machine::large_bytes();
  const auto* const in = reinterpret_cast<const T*>(input_buffer(0));
  const size_t count = bytes / sizeof(T);
  const T* const end = in + count;
  const auto add = [&](const std::string& name, auto call) {
    add_row(with_copy_baseline(value_row(summary_name<T>(name, size_name(bytes)), bytes, call)));
  };
  add("find", [=](const auto& on) { return thrust::find(on, in, end, 0) - in; });
  add("count", [=](const auto& on) { return thrust::count(on, in, end, 33); });
  add("max_element", [=](const auto& on) { return thrust::max_element(on, in, end) - in; });
}

// Calls in which stock's CUDA system spends most of its time on scratch. Their operator is `maximum`, because
// TBB's sums of floats change from run to run and could not be checked.
template <class T>
void add_short_calls() {
  constexpr size_t count = 1'000'000;
  const auto* const in = reinterpret_cast<const T*>(input_buffer(0));
  T* const out = reinterpret_cast<T*>(output_buffer() + kib);
  const auto add = [&](const std::string& name, size_t ranges, auto call) {
    row made =
        value_row(summary_name<T>(name + " of a million", "1 million"), ranges * count * sizeof(T), call);
    made.output_bytes = kib + count * sizeof(T);
    add_row(made);
  };
  const cuda::maximum<T> larger;
  add("reduce", 1, [=](const auto& on) { return thrust::reduce(on, in, in + count, T{0}, larger); });
  add("inclusive_scan", 2,
      [=](const auto& on) { return thrust::inclusive_scan(on, in, in + count, out, larger) - out; });
}

template <class T>
void add_summary_rows() {
  add_writers<T>();
  add_readers<T>();
  add_short_calls<T>();
}

}  // namespace

void add_rows() {
  add_summary_rows<byte>();
  add_summary_rows<float>();
}
