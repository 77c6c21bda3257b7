// Searches, counts, extremes and sums of a range that no cache holds.
#include <perf/values.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/logical.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

namespace {

template <class T>
void add_folds() {
  const size_t bytes = machine::large_bytes();
  const size_t count = bytes / sizeof(T);
  const T* const in = reinterpret_cast<const T*>(input_buffer(0));
  const T* const end = in + count;
  const T* const prepared = prepared_input<T>();
  const auto add = [&](const std::string& group, const std::string& name, auto call, action prepare = {}) {
    add_row(with_copy_baseline(value_row(group + "/" + name + ", " + type_name<T>() + "/" + size_name(bytes),
                                         bytes, call, prepare)));
  };
  add("search", "find", [=](const auto& on) { return thrust::find(on, in, end, 0) - in; });
  add("search", "any_of, own predicate",
      [=](const auto& on) { return thrust::any_of(on, in, end, is_below<T>{0}); });
  add("search", "any_of, by reference",
      [=](const auto& on) { return thrust::any_of(on, in, end, is_below_by_reference<T>{0}); });
  add(
      "search", "equal", [=](const auto& on) { return thrust::equal(on, in, in + count / 2, prepared); },
      prepare_copy_of(in, bytes / 2));
  add(
      "search", "is_sorted",
      [=](const auto& on) { return thrust::is_sorted(on, prepared, prepared + count); },
      prepare_ascending<T>(count));
  add("extreme", "max_element", [=](const auto& on) { return thrust::max_element(on, in, end) - in; });
  add("extreme", "minmax_element", [=](const auto& on) {
    const auto found = thrust::minmax_element(on, in, end);
    return (found.first - in) * 3 + (found.second - in);
  });
  add("count", "count", [=](const auto& on) { return thrust::count(on, in, end, 33); });
  add("count", "count_if, own predicate",
      [=](const auto& on) { return thrust::count_if(on, in, end, is_below<T>{40}); });
  if constexpr (THRUST_EXT_HAS_CUDA != 0) {
    using total = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
    add("sum", "reduce", [=](const auto& on) { return thrust::reduce(on, in, end, total{0}); });
  }
}

}  // namespace

void add_rows() {
  add_folds<std::int8_t>();
  add_folds<float>();
  add_folds<std::int64_t>();
}
