// The host's sorts of numbers and of zips.
#include <perf/lose/sort_duels.h>
#include <thrust/iterator/zip_iterator.h>

namespace lose {
namespace {

void add_zip_sort_duel() {
  const auto two_columns = [](size_t n) {
    return scene{host_calls::prepare<double>(2 * n, host_calls::random_at), 2 * n * sizeof(double), true};
  };
  add_block_duel(
      "sort, zip of two doubles", thrust::device, two_columns,
      [out = output<double>()](const auto& on, size_t n) {
        const auto keys = thrust::make_zip_iterator(out, out + n);
        return thrust::sort(on, keys, keys + static_cast<std::ptrdiff_t>(n)), bytes_up_to(out + 2 * n);
      },
      most_keys, true);
}

const listed_in core_sort_duels(core_duels, [] {
  add_sort_duels<int>("sort of random keys", thrust::device, 1, most_keys);
  add_sort_duels<std::uint16_t>("sort", thrust::device, 1, SIZE_MAX);
});

const listed_in other_sort_duels(other_duels, [] {
  add_sort_duels<std::uint64_t>("sort", thrust::device, all_patterns, most_keys);
  add_sort_duels<float>("sort", thrust::device, all_patterns, most_keys);
  add_sort_duels<byte>("sort", thrust::device, 1, most_keys);
  add_sort_duels<int>("sort", thrust::device, all_patterns, most_keys);
  add_zip_sort_duel();
});

}  // namespace
}  // namespace lose
