// The time of one call that returns a value or needs scratch, where most of that time is not the kernel's.
#include <perf/values.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <utility>

namespace {

// A pool at its best.
struct free_memory {
  using value_type = char;
  size_t lent_bytes = 0;

  char* allocate(size_t bytes) {
    return reinterpret_cast<char*>(spare_buffer()) +
           std::exchange(lent_bytes, lent_bytes + (bytes / 256 + 1) * 256);
  }
  void deallocate(char* /*memory*/, size_t bytes) { lent_bytes -= (bytes / 256 + 1) * 256; }
};

auto pooled_stock() {
  static free_memory pool;
  return thrust_ext::stock(thrust::cuda::par(pool).on(machine::stream()));
}

void add_calls(size_t count, const std::string& size) {
  const auto* const floats = reinterpret_cast<const float*>(input_buffer(0));
  const auto* const ints = reinterpret_cast<const int*>(input_buffer(0));
  int* const out = reinterpret_cast<int*>(output_buffer()) + 2;
  const auto add = [&](const std::string& name, auto call) {
    row made = value_row("calls, beside a small allocation/" + name + "/" + size, 0, call);
    made.output_bytes += count * sizeof(int);
    made.contenders.push_back({"pool", keeping_value(call, pooled_stock())});
    add_duel(made);
  };
  add("reduce, float", [=](const auto& on) { return thrust::reduce(on, floats, floats + count); });
  add("reduce, int32", [=](const auto& on) { return thrust::reduce(on, ints, ints + count); });
  add("inner_product, float",
      [=](const auto& on) { return thrust::inner_product(on, floats, floats + count, floats + 1, 0.0F); });
  add("count_if",
      [=](const auto& on) { return thrust::count_if(on, ints, ints + count, is_below<int>{0x30000000}); });
  add("find", [=](const auto& on) { return thrust::find(on, ints, ints + count, 0) - ints; });
  add("equal", [=](const auto& on) { return thrust::equal(on, ints, ints + count, ints); });
  add("max_element",
      [=](const auto& on) { return thrust::max_element(on, floats, floats + count) - floats; });
  add("exclusive_scan",
      [=](const auto& on) { return thrust::exclusive_scan(on, ints, ints + count, out) - out; });
  add("copy_if", [=](const auto& on) {
    return thrust::copy_if(on, ints, ints + count, out, is_below<int>{0x30000000}) - out;
  });
  add("copy and sort", [=](const auto& on) {
    thrust::sort(on, out, thrust::copy_n(ours(), ints, count, out));
    return 0;
  });
}

}  // namespace

void add_call_rows() {
  add_calls(1000, "1,000");
  add_calls(1'000'000, "1 million");
}
