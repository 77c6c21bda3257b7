// Functors of the index, which read memory of their own or none.
#include <perf/lose/duels.h>
#include <thrust/sequence.h>
#include <thrust/tabulate.h>

namespace lose {
namespace {

// In place, though no iterator says so.
struct add_to_output {
  const byte* out;
  HOST_DEVICE byte operator()(std::ptrdiff_t i) const { return static_cast<byte>(out[i] + 1); }
};

template <class T>
void add_sequence() {
  add_duels<T>("sequence, " + type_name<T>(),
               [](const auto& policy, T* out, size_t count) { thrust::sequence(policy, out, out + count); });
}

void add_index_duels() {
  add_sequence<byte>();
  add_sequence<std::uint16_t>();
  add_sequence<float>();
  add_sequence<std::int64_t>();
  add_duels<byte>("reads the output, int8", [](const auto& policy, byte* out, size_t count) {
    thrust::tabulate(policy, out, out + count, add_to_output{out});
  });
}

const listed_in index_duels(other_duels, add_index_duels);

}  // namespace
}  // namespace lose
