// Duels of the calls in elementwise.h, and of others that are described in the same way.
#pragma once

#include <perf/elementwise.h>
#include <perf/lose/duels.h>

namespace lose {

using elementwise::needs;
using elementwise::zip;

// Returns `add(name, needs, call)`, where `call(policy, count)` writes to the output buffer.
template <class T>
auto map_duel_adder(size_t max_bytes = SIZE_MAX) {
  return [=](const std::string& name, const needs& each, auto call) {
    for_each_size<T>({max_bytes}, [&](size_t elements, const std::string& size) {
      const size_t count = std::max<size_t>(2, elements * sizeof(T) / each.output_bytes);
      row made = elementwise::make_row(row_name(name + ", " + type_name<T>(), size), each, count, call);
      made.contenders.push_back({"twin", [=] { call(twin_of(ours()), count); }});
      add_if_taken(made);
    });
  };
}

// It never looks at the other elements, so fetching those is wasted.
template <class T>
struct first_of_tuple {
  template <class Tuple>
  HOST_DEVICE T operator()(const Tuple& all) const {
    return thrust::get<0>(all);
  }
};

}  // namespace lose
