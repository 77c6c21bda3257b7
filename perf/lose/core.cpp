// A call or two for each route, at its worst. These run under every condition, and with every set of flags.
#include <perf/elements.h>
#include <perf/lose/map_duels.h>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

namespace lose {
namespace {

struct copy_first_to_third {
  template <class Tuple>
  HOST_DEVICE void operator()(Tuple all) const {
    thrust::get<2>(all) = thrust::get<0>(all);
  }
};

void add_core_writers() {
  using thrust::placeholders::_1;
  using six_floats = record<float, 6>;
  const byte* const a = input<byte>(0);
  const byte* const b = input<byte>(1);
  byte* const out = output_buffer();
  const auto add = map_duel_adder<byte>();
  const needs one{0, 1};

  add("fill", one, [=](auto on, size_t n) { thrust::fill_n(on, out, n, byte{7}); });
  add("_1 + 1", one, [=](auto on, size_t n) { thrust::transform(on, a, a + n, out, _1 + 1); });
  add("own functor", one,
      [=](auto on, size_t n) { thrust::transform(on, a, a + n, out, elementwise::plus_one<byte>{}); });
  add("half of a zip", one, [=](auto on, size_t n) {
    thrust::transform(on, zip(a, b), zip(a + n, b + n), out, first_of_tuple<byte>{});
  });

  add("for_each over part of a zip", one,
      [=](auto on, size_t n) { thrust::for_each_n(on, zip(a, b, out), n, copy_first_to_third{}); });
  add_duels<double>("fill, double",
                    [](const auto& on, double* to, size_t n) { thrust::fill_n(on, to, n, 0.1); });
  add_duels<int>("sequence, int32",
                 [](const auto& on, int* to, size_t n) { thrust::sequence(on, to, to + n); });
  add_duels<six_floats>("one member, 24-byte struct",
                        [in = input<six_floats>()](const auto& on, six_floats* to, size_t n) {
                          thrust::transform(on, in, in + n, to, change_one_member<six_floats>{});
                        });
}

template <class Policy>
void add_core_readers(Policy policy) {
  const auto find = [](const auto& on, auto first, auto last) {
    return thrust::find(on, first, last, 0) - first;
  };
  const auto is_sorted = [](const auto& on, auto first, auto last) {
    return thrust::is_sorted(on, first, last);
  };
  const auto minmax = [](const auto& on, auto first, auto last) {
    const auto both = thrust::minmax_element(on, first, last);
    return both.second - both.first;
  };
  const auto find_heavy = [](const auto& on, const int* first, const int* last) {
    return thrust::find_if(on, first, last, is_heavy_match<int>{}) - first;
  };
  const auto count = [](const auto& on, auto first, auto last) { return thrust::count(on, first, last, 33); };
  const auto count_one_of_three = [](const auto& on, const byte* first, const byte* last) {
    const auto three = zip(first, input<byte>(1), prepared_input<byte>());
    return thrust::count_if(on, three, three + (last - first), first_of_tuple<bool>{});
  };
  const auto sum = [](const auto& on, auto first, auto last) { return thrust::reduce(on, first, last, 0U); };

  add_fold<int>("find, match at 10", find, {}, with_planted(0, 10), policy);
  add_fold<int>("find, match at 3 million", find, {}, with_planted(0, 3'000'000), policy);
  add_fold<int>("find_if, heavy, match at 3 million", find_heavy, {slow_call_limit_bytes()},
                with_planted(0, 3'000'000), policy);
  add_fold<byte>("is_sorted, rising", is_sorted, {}, prepare_ascending<byte>, policy);
  add_fold<int>("minmax_element, rising", minmax, {}, prepare_ascending<int>, policy);
  add_fold<double>("minmax_element, rising", minmax, {}, prepare_ascending<double>, policy);
  add_fold<byte>("count", count, {}, {}, policy);
  add_fold<byte>("count_if, a third of a zip", count_one_of_three, {}, {}, policy);
  add_fold<unsigned>("sum", sum, {}, {}, policy);
}

const listed_in routes(core_duels, [] {
  add_core_writers();
#if THRUST_EXT_HAS_CUDA
  if (machine::is_busy()) {
    add_core_readers(ours());
    return;
  }
#endif
  add_core_readers(waiting());
});

}  // namespace
}  // namespace lose
