// The element-wise algorithms and the nested iterators, at every size and with the calls that suit them
// least.
#include <perf/elementwise.h>
#include <perf/lose/duels.h>

namespace lose {
namespace {

using elementwise::needs;
using elementwise::zip;

template <class T>
struct stirred {
  HOST_DEVICE T operator()(T x) const { return static_cast<T>(stir(low_bits(x), 100) % 100); }
  HOST_DEVICE T operator()(const thrust::tuple<T, T>& both) const { return (*this)(thrust::get<0>(both)); }
};

template <class T>
struct stir_in_place {
  HOST_DEVICE void operator()(T& x) const { x = stirred<T>{}(x); }
};

template <class T>
struct is_stirred_odd {
  HOST_DEVICE bool operator()(T x) const { return stir(low_bits(x), 100) % 2 != 0; }
};

template <class T>
struct is_multiple_of {
  std::uint32_t mask;
  HOST_DEVICE bool operator()(T x) const { return (low_bits(x) & mask) == 0; }
};

// It never looks at the other element, so fetching that is wasted.
template <class T>
struct first_of_tuple {
  template <class Tuple>
  HOST_DEVICE T operator()(const Tuple& both) const {
    return thrust::get<0>(both);
  }
};

template <class T>
struct copy_first_to_third {
  template <class Tuple>
  HOST_DEVICE void operator()(Tuple all) const {
    thrust::get<2>(all) = thrust::get<0>(all);
  }
};

// A stencil whose branches a processor learns: the first of each period is left out.
template <class T, int Period>
void prepare_period(size_t count) {
  thrust::tabulate(stock(), prepared_input<T>(), prepared_input<T>() + count,
                   thrust::placeholders::_1 % Period == 0);
}

template <class T>
auto map_duel_adder(size_t max_bytes = SIZE_MAX) {
  return [=](const std::string& name, const needs& each, auto call) {
    for_each_size<T>({max_bytes}, [&](size_t count, const std::string& size) {
      add_duel(elementwise::make_row(row_name(name + ", " + type_name<T>(), size), each,
                                     std::max<size_t>(2, count * sizeof(T) / each.widest_bytes()), call));
    });
  };
}

template <class T>
void add_map_duels_of() {
  using elementwise::plus_one;
  const auto add = map_duel_adder<T>();
  elementwise::for_each_iterator_call<T>(add);
  elementwise::for_each_algorithm_call<T>(add);

  const T* const a = input<T>(0);
  const T* const b = input<T>(1);
  auto* const out = reinterpret_cast<T*>(output_buffer());
  const needs one{0, sizeof(T)};
  for (const auto& [name, mask] : {std::pair{"dense", 0U}, {"sparse", 0x1F1FU}, {"empty", ~0U}}) {
    add(std::string("transform_if, ") + name + " stencil", one,
        [=, selects = is_multiple_of<T>{mask}](auto policy, size_t n) {
          thrust::transform_if(policy, a, a + n, b, out, plus_one<T>{}, selects);
        });
  }
  for (const auto& [name, prepare] :
       {std::pair{"every other", &prepare_period<T, 2>}, {"two in three", &prepare_period<T, 3>}}) {
    add(std::string("transform_if, ") + name, {0, sizeof(T), prepare}, [=](auto policy, size_t n) {
      thrust::transform_if(policy, a, a + n, prepared_input<T>(), out, plus_one<T>{}, is_below<T>{T{1}});
    });
  }
  const auto* const indices = prepared_input<elementwise::index>();
  for (const auto& [name, prepare] :
       {std::pair{"random", &elementwise::prepare_indices<elementwise::shuffled>},
        {"strided", &elementwise::prepare_indices<elementwise::strided>}}) {
    const needs indexed{0, sizeof(T), prepare};
    const is_multiple_of<T> is_even{1};
    add(std::string("gather_if, ") + name, indexed,
        [=](auto policy, size_t n) { thrust::gather_if(policy, indices, indices + n, b, a, out, is_even); });
    add(std::string("scatter_if, ") + name, indexed,
        [=](auto policy, size_t n) { thrust::scatter_if(policy, a, a + n, indices, b, out, is_even); });
  }
  add("gather, strided", {0, sizeof(T), elementwise::prepare_indices<elementwise::strided>},
      [=](auto policy, size_t n) { thrust::gather(policy, indices, indices + n, a, out); });
  add("half of a zip", one, [=](auto policy, size_t n) {
    thrust::transform(policy, zip(a, b), zip(a, b) + n, out, first_of_tuple<T>{});
  });
  add("for_each over part of a zip", one, [=](auto policy, size_t n) {
    thrust::for_each_n(policy, zip(a, b, out), n, copy_first_to_third<T>{});
  });

  const auto add_slow = map_duel_adder<T>(slow_call_limit_bytes());
  add_slow("heavy transform from a zip", one, [=](auto policy, size_t n) {
    thrust::transform(policy, zip(a, b), zip(a, b) + n, out, stirred<T>{});
  });
  add_slow("heavy for_each", one,
           [=](auto policy, size_t n) { thrust::for_each_n(policy, out, n, stir_in_place<T>{}); });
  add_slow("heavy transform_if", one, [=](auto policy, size_t n) {
    thrust::transform_if(policy, a, a + n, b, out, stirred<T>{}, is_stirred_odd<T>{});
  });
}

}  // namespace

void add_map_duels() {
  add_map_duels_of<std::uint8_t>();
  add_map_duels_of<std::uint16_t>();
  add_map_duels_of<float>();
}

}  // namespace lose
