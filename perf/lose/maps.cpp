// The element-wise algorithms, with the functors that suit them least.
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
void add_map_duels_of() {
  const auto add = map_duel_adder<T>();

  const T* const a = input<T>(0);
  const T* const b = input<T>(1);
  auto* const out = reinterpret_cast<T*>(output_buffer());
  const needs one{0, sizeof(T)};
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
}

void add_map_duels() {
  add_map_duels_of<std::uint8_t>();
  add_map_duels_of<std::conditional_t<THRUST_EXT_HAS_CUDA, std::uint16_t, float>>();
}

const listed_in map_duels(other_duels, add_map_duels);

}  // namespace
}  // namespace lose
