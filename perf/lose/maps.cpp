// The element-wise algorithms, with the functors, stencils and indices that suit them least.
#include <perf/lose/map_duels.h>

namespace lose {
namespace {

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

// A stencil whose branches a processor learns: the first of each period is left out.
template <class T, int Period>
void prepare_period(size_t count) {
  thrust::tabulate(stock(), prepared_input<T>(), prepared_input<T>() + count,
                   thrust::placeholders::_1 % Period == 0);
}

template <class T>
void add_map_duels_of() {
  using thrust::placeholders::_1;
  const auto add = map_duel_adder<T>();

  const T* const a = input<T>(0);
  const T* const b = input<T>(1);
  auto* const out = reinterpret_cast<T*>(output_buffer());
  const needs one{0, sizeof(T)};
  for (const auto& [name, mask] : {std::pair{"dense", 0U}, {"sparse", 0x1F1FU}}) {
    add(std::string("transform_if, ") + name + " stencil", one,
        [=, selects = is_multiple_of<T>{mask}](auto policy, size_t n) {
          thrust::transform_if(policy, a, a + n, b, out, -_1, selects);
        });
  }
  add("transform_if, two in three", {0, sizeof(T), prepare_period<T, 3>}, [=](auto policy, size_t n) {
    thrust::transform_if(policy, a, a + n, prepared_input<T>(), out, -_1, is_below<T>{T{1}});
  });
  const auto* const indices = prepared_input<elementwise::index>();
  if constexpr (!THRUST_EXT_HAS_CUDA) {
    const needs strided{0, sizeof(T), elementwise::prepare_indices<elementwise::strided>};
    const is_multiple_of<T> is_even{1};
    add("gather_if, strided", strided,
        [=](auto policy, size_t n) { thrust::gather_if(policy, indices, indices + n, b, a, out, is_even); });
    add("scatter_if, strided", strided,
        [=](auto policy, size_t n) { thrust::scatter_if(policy, a, a + n, indices, b, out, is_even); });
  }
  add("gather, strided", {0, sizeof(T), elementwise::prepare_indices<elementwise::strided>},
      [=](auto policy, size_t n) { thrust::gather(policy, indices, indices + n, a, out); });
  add("half of a zip", one, [=](auto policy, size_t n) {
    thrust::transform(policy, zip(a, b), zip(a, b) + n, out, first_of_tuple<T>{});
  });
  add("a fifth of a zip", one, [=](auto policy, size_t n) {
    const auto five = zip(a, b, a + 1, b + 1, prepared_input<T>());
    thrust::transform(policy, five, five + n, out, first_of_tuple<T>{});
  });

  const auto add_slow = map_duel_adder<T>(slow_call_limit_bytes());
  add_slow("heavy transform from a zip", one, [=](auto policy, size_t n) {
    thrust::transform(policy, zip(a, b), zip(a, b) + n, out, stirred<T>{});
  });
  add_slow("heavy for_each", one,
           [=](auto policy, size_t n) { thrust::for_each_n(policy, out, n, stir_in_place<T>{}); });
  add_slow("heavy transform_if", one, [=](auto policy, size_t n) {
    thrust::transform_if(policy, a, a + n, b, out, stirred<T>{}, _1 < elementwise::of_bytes<T>(0x30));
  });
  add_slow("heavy replace_if", one, [=](auto policy, size_t n) {
    thrust::replace_if(policy, out, out + n, b, is_stirred_odd<T>{}, T{2});
  });
}

void add_map_duels() {
  add_map_duels_of<std::uint8_t>();
  add_map_duels_of<std::conditional_t<THRUST_EXT_HAS_CUDA, std::uint16_t, float>>();
}

const listed_in map_duels(other_duels, add_map_duels);

}  // namespace
}  // namespace lose
