// The element-wise algorithms and the nested iterators, past the cache.
#include <perf/elementwise.h>

namespace {

template <class T>
void add_map_rows_of() {
  const size_t bytes = machine::large_bytes();
  const auto add = [=](const std::string& name, const elementwise::needs& each, auto call) {
    row made = elementwise::make_row("map/" + name + ", " + type_name<T>() + "/" + size_name(bytes), each,
                                     bytes / each.output_bytes, call);
    made.contenders.push_back(copy_baseline(bytes));
    add_row(made);
  };
  const auto* const in = reinterpret_cast<const T*>(input_buffer(0));
  add("plain transform", {2 * sizeof(T), sizeof(T)}, [=](auto policy, size_t count) {
    thrust::transform(policy, in, in + count, reinterpret_cast<T*>(output_buffer()),
                      thrust::placeholders::_1 + T{1});
  });
  elementwise::for_each_iterator_call<T>(add);
  elementwise::for_each_algorithm_call<T>(add);
}

}  // namespace

void add_rows() {
  add_map_rows_of<std::uint8_t>();
  add_map_rows_of<std::uint16_t>();
  add_map_rows_of<float>();
  add_map_rows_of<double>();
}
