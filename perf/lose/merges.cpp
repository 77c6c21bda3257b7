// The host's merges, and the sorts that stock does by merging.
#include <perf/lose/sort_duels.h>
#include <thrust/merge.h>

namespace lose {
namespace {

struct own_less {
  bool operator()(unsigned a, unsigned b) const { return a < b; }
};

struct heavy_less {
  bool operator()(unsigned a, unsigned b) const { return stir(a, 10) < stir(b, 10); }
};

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

const listed_in core_merge_duels(core_duels, [] {
  add_sort_duels<unsigned>("sort, own comparator", thrust::device, 1, most_keys, own_less{});
});

const listed_in other_merge_duels(other_duels, [] {
  add_sort_duels<unsigned>("sort under a comparator", thrust::device, all_patterns, most_keys, own_less{});
  add_sort_duels<unsigned>("sort, heavy comparator", thrust::device, 1, 20'000, heavy_less{});
  add_sort_duels<double>("sort under std::less", thrust::device, all_patterns, most_keys,
                         std::less<double>{});
  add_merge_duels();
});

}  // namespace
}  // namespace lose
