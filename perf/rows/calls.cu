// The time of one call that returns a value or needs scratch, where most of that time is not the kernel's.
#include <perf/pooled.h>
#include <perf/values.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/for_each.h>
#include <thrust/inner_product.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
#include <thrust_ext/nosync.h>

namespace {

void add_calls(size_t count, const std::string& size) {
  const auto* const floats = reinterpret_cast<const float*>(input_buffer(0));
  const auto* const ints = reinterpret_cast<const int*>(input_buffer(0));
  int* const out = reinterpret_cast<int*>(output_buffer()) + 2;
  const auto add = [&](const std::string& name, auto call) {
    row made = value_row("calls, beside a small allocation/" + name + "/" + size, 0, call);
    made.output_bytes += 2 * count * sizeof(int);
    made.contenders.push_back({"pool", keeping_value(call, pooled_stock())});
    made.contenders.push_back({"thrust_ext with pool", keeping_value(call, pooled())});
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
  add("unique_copy", [=](const auto& on) { return thrust::unique_copy(on, ints, ints + count, out) - out; });
  add("reduce_by_key", [=](const auto& on) {
    return thrust::reduce_by_key(on, ints, ints + count, ints, out, out + count).first - out;
  });
  add("copy and stable_partition", [=](const auto& on) {
    return thrust::stable_partition(on, out, thrust::copy_n(ours(), ints, count, out),
                                    is_below<int>{0x30000000}) -
           out;
  });
  add("copy and sort", [=](const auto& on) {
    thrust::sort(on, out, thrust::copy_n(ours(), ints, count, out));
    return 0;
  });
}

struct step_in_place {
  __device__ void operator()(int& x) const { ++x; }
};

void add_loop_in_scope(size_t count, const std::string& size) {
  constexpr size_t calls = 1000;
  int* const out = reinterpret_cast<int*>(output_buffer());
  const auto loop = [=](const auto& on) {
    for (size_t call = 0; call != calls; ++call) {
      thrust::for_each_n(on, out, count, step_in_place{});
    }
    machine::require(cudaStreamSynchronize(nullptr));
  };
  const auto in_scope = [=] {
    const thrust_ext::nosync_scope scope;
    loop(thrust::device);
  };
  add_duel({"calls, in a scope/for_each/" + size,
            0,
            count * sizeof(int),
            {{"thrust_ext", in_scope},
             {"stock", [=] { loop(thrust_ext::stock(thrust::device)); }},
             {"nosync", [=] { loop(thrust_ext::stock(thrust::cuda::par_nosync)); }}}},
           calls);
}

}  // namespace

void add_rows() {
  // The first row would otherwise be timed while its result page is being earned.
  for (int call = 0; call != 100; ++call) {
    static_cast<void>(thrust::reduce(waiting(), input_buffer(0), input_buffer(0) + 1));
  }
  add_calls(1000, "1,000");
  add_calls(100'000, "100,000");
  add_calls(1'000'000, "1 million");
  add_loop_in_scope(1000, "1,000");
  add_loop_in_scope(100'000, "100,000");
}
