// The host's sorts and merges, on the inputs that suit stock best.
#include <perf/lose/host_duels.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/sort.h>

namespace lose {
namespace {

using key_pattern = std::uint64_t (*)(size_t index, size_t count);

// Stock missorts negative ints, so as an int a key keeps only 31 bits.
const std::pair<const char*, key_pattern> key_patterns[] = {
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
constexpr size_t most_keys = 200'000;

struct own_less {
  bool operator()(unsigned a, unsigned b) const { return a < b; }
};

struct heavy_less {
  bool operator()(unsigned a, unsigned b) const { return stir(a, 10) < stir(b, 10); }
};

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

void add_zip_sort_duel() {
  const auto two_columns = [](size_t n) {
    return scene{host_calls::prepare<double>(2 * n, host_calls::random_at), 2 * n * sizeof(double), true};
  };
  add_block_duel(
      "sort with seq, zip of two doubles", thrust::seq, two_columns,
      [out = output<double>()](const auto& on, size_t n) {
        const auto keys = thrust::make_zip_iterator(out, out + n);
        return thrust::sort(on, keys, keys + static_cast<std::ptrdiff_t>(n)), bytes_up_to(out + 2 * n);
      },
      most_keys, true);
}

void add_merge_duels() {
  const auto* const a = prepared_input<unsigned>();
  auto* const out = output<unsigned>();
  const std::pair<const char*, key_pattern> halves[] = {
      {"alternating",
       [](size_t index, size_t count) -> std::uint64_t {
         return index < count / 2 ? 2 * index : 2 * (index - count / 2) + 1;
       }},
      {"one after the other", key_patterns[1].second},
      {"one key", [](size_t, size_t) -> std::uint64_t { return 5; }}};
  for (const auto& each : halves) {
    const auto keys = [pattern = each.second](size_t n) {
      return scene{host_calls::prepare<unsigned>(n, [=](size_t i) { return pattern(i, n); }),
                   n * sizeof(unsigned)};
    };
    add_block_duel(std::string("merge, ") + each.first, thrust::device, keys, [=](const auto& on, size_t n) {
      return bytes_up_to(thrust::merge(on, a, a + n / 2, a + n / 2, a + n, out));
    });
  }
}

constexpr size_t all_patterns = std::size(key_patterns);

const listed_in core_sort_duels(core_duels, [] {
  add_sort_duels<unsigned>("sort of unsigned keys", thrust::device, 1, most_keys);
  add_sort_duels<std::uint16_t>("sort", thrust::device, 1, SIZE_MAX);
  add_sort_duels<unsigned>("sort, own comparator", thrust::device, 1, most_keys, own_less{});
});

const listed_in other_sort_duels(other_duels, [] {
  add_sort_duels<std::uint64_t>("sort", thrust::device, all_patterns, most_keys);
  add_sort_duels<float>("sort", thrust::device, all_patterns, most_keys);
  add_sort_duels<int>("sort", thrust::device, all_patterns, most_keys);
  add_sort_duels<unsigned>("sort under a comparator", thrust::device, all_patterns, most_keys, own_less{});
  add_sort_duels<unsigned>("sort, heavy comparator", thrust::device, 1, 20'000, heavy_less{});
  add_sort_duels<double>("sort under std::less", thrust::device, all_patterns, most_keys,
                         std::less<double>{});
  add_sort_duels<int>("sort with seq", thrust::seq, all_patterns, most_keys);
  add_sort_duels<byte>("sort with seq", thrust::seq, 1, most_keys);
  add_sort_duels<std::uint16_t>("sort with seq", thrust::seq, 1, most_keys);
  add_sort_duels<float>("sort with seq", thrust::seq, 1, most_keys);
  add_sort_duels<double>("sort with seq", thrust::seq, all_patterns, most_keys);
  add_zip_sort_duel();
  add_merge_duels();
});

}  // namespace
}  // namespace lose
