// Sorts and merges.
#include <perf/rows/host_rows.h>
#include <thrust/merge.h>
#include <thrust/sort.h>

namespace host_calls {
namespace {

template <class T, class... Less>
void add_sort(const std::string& name, size_t n, const action& keys, Less... less) {
  T* const out = output<T>();
  if (n * sizeof(T) <= machine::largest_bytes()) {
    add_row(host_row(
        name, 2 * n * sizeof(T), {keys, n * sizeof(T), true},
        [=](auto on) { return thrust::sort(on, out, out + n, less...), bytes_up_to(out + n); },
        [=](auto on) { return std::stable_sort(on, out, out + n, less...), bytes_up_to(out + n); }));
  }
}

// The values follow the keys, and are noise too.
template <class Key>
void add_sort_by_key(const std::string& name, size_t n) {
  Key* const keys = output<Key>();
  auto* const values = reinterpret_cast<unsigned*>(keys + n);
  const size_t bytes = n * (sizeof(Key) + sizeof(unsigned));
  if (bytes <= machine::largest_bytes()) {
    add_row(host_row(
        name, 2 * bytes, {prepare<unsigned>(bytes / sizeof(unsigned), random_at), bytes, true},
        [=](auto on) { return thrust::sort_by_key(on, keys, keys + n, values), bytes_up_to(values + n); }));
  }
}

// Each half rises, and about a quarter of its keys are in the other half too.
void add_merges(size_t n, const std::string& size) {
  const auto* const a = prepared_input<unsigned>();
  const unsigned* const b = a + n / 2;
  auto* const out = output<unsigned>();
  const action halves = [=] {
    auto* const keys = prepared_input<unsigned>();
    for (size_t i = 0; i != n; ++i) {
      keys[i] = static_cast<unsigned>((i % (n / 2) == 0 ? 0 : keys[i - 1]) + 1 + random_at(i) % 7);
    }
  };
  const auto add = [&](const std::string& name, auto... calls) {
    add_row(host_row("merges/" + name + "/" + size, 2 * n * sizeof(unsigned), {halves, n * sizeof(unsigned)},
                     calls...));
  };
  add(
      "merge", [=](auto on) { return bytes_up_to(thrust::merge(on, a, b, b, a + n, out)); },
      [=](auto on) { return bytes_up_to(std::merge(on, a, b, b, a + n, out)); });
}

void add_sort_rows(size_t count, const std::string& size) {
  const auto name = [&](const std::string& call) { return "sorts/" + call + "/" + size; };
  add_sort<unsigned>(name("sort"), count, prepare<unsigned>(count, random_at));
  add_sort<unsigned>(name("sort, 10 bits used"), count,
                     prepare<unsigned>(count, [](size_t i) { return random_at(i) % 1024; }));
  add_sort_by_key<unsigned>(name("sort_by_key"), count);
  add_sort_by_key<std::uint64_t>(name("sort_by_key, 64-bit keys"), count);
  const auto particle_at = [](size_t i) {
    return particle{static_cast<float>(random_at(i) >> 40U), static_cast<unsigned>(i), {}};
  };
  add_sort<particle>(name("sort of 16-byte structs"), count, prepare<particle>(count, particle_at),
                     is_nearer{});
  add_merges(count, size);
}

}  // namespace
}  // namespace host_calls

void add_rows() {
  host_calls::add_sort_rows(1'000'000, "1 million");
  host_calls::add_sort_rows(30'000'000, "30 million");
}
