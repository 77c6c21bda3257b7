// Duels of the host's sorts, on the inputs that suit stock best.
#pragma once

#include <perf/lose/host_duels.h>
#include <thrust/sort.h>

namespace lose {

using key_pattern = std::uint64_t (*)(size_t index, size_t count);

// Stock missorts negative ints, so as an int a key keeps only 31 bits.
inline const std::pair<const char*, key_pattern> key_patterns[] = {
    {"random", [](size_t index, size_t) { return host_calls::random_at(index); }},
    {"rising", [](size_t index, size_t) -> std::uint64_t { return index; }},
    {"falling", [](size_t index, size_t count) -> std::uint64_t { return count - index; }},
    {"few values", [](size_t index, size_t) { return host_calls::random_at(index % 5); }},
    {"skewed", [](size_t index, size_t) { return host_calls::random_at(index) >> index % 64; }},
    {"nearly rising",
     [](size_t index, size_t) -> std::uint64_t {
       return index + (host_calls::random_at(index) % 100 == 0 ? 9 : 0);
     }},
    {"one outlier", [](size_t index, size_t count) {
       return index == count / 3 ? UINT64_MAX : host_calls::random_at(index) % 200;
     }}};

// A longer sort on stock would take most of the suite's time.
inline constexpr size_t most_keys = 200'000;

inline constexpr size_t all_patterns = std::size(key_patterns);

template <class T, class Policy, class... Less>
void add_sort_duels(const std::string& name, Policy policy, size_t patterns, size_t most, Less... less) {
  T* const out = output<T>();
  for (size_t each = 0; each != patterns; ++each) {
    const auto keys = [pattern = key_patterns[each].second](size_t n) {
      return scene{
          host_calls::prepare<T>(
              n, [=](size_t i) { return pattern(i, n) & (std::is_same_v<T, int> ? INT32_MAX : UINT64_MAX); }),
          n * sizeof(T), true};
    };
    add_block_duel(
        name + ", " + key_patterns[each].first + ", " + type_name<T>(), policy, keys,
        [=](const auto& on, size_t n) {
          return thrust::sort(on, out, out + n, less...), bytes_up_to(out + n);
        },
        most, true);
  }
}

}  // namespace lose
