// A simple call of each element-wise algorithm, and of each nested iterator.
#include <perf/lose/map_duels.h>

namespace lose {
namespace {

template <class T>
void add_simple_calls() {
  elementwise::for_each_iterator_call<T>(map_duel_adder<T>());
  elementwise::for_each_algorithm_call<T>(map_duel_adder<T>());
}

const listed_in algorithm_duels(other_duels, [] {
  add_simple_calls<std::uint8_t>();
  // The widest that most routes take.
  add_simple_calls<std::conditional_t<THRUST_EXT_HAS_CUDA, std::uint16_t, float>>();
});

}  // namespace
}  // namespace lose
