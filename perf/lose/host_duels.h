// Duels of the algorithms that the host runs on blocks.
#pragma once

#include <perf/host_calls.h>
#include <perf/lose/duels.h>

namespace lose {

using host_calls::bytes_up_to;
using host_calls::no_policy;
using host_calls::output;
using host_calls::scene;

// Tiny, and just past each size from which a call is ours.
inline std::vector<size_t> block_counts(size_t most) {
  std::vector<size_t> counts =
      machine::condition.empty()
          ? std::vector<size_t>{3, 40, 140, 1100, 4200, 17'000, 33'000, 135'000, 3'000'000}
          : std::vector<size_t>{17'000, 135'000, 3'000'000};
  counts.erase(std::upper_bound(counts.begin(), counts.end(), most), counts.end());
  return counts;
}

// `scene_of(count)` is a scene, and `call(policy, count)` returns the bytes of its result. If stock's call
// runs its own sequential sort, the drop-in is switched off for it.
template <class Policy, class Call>
void add_block_duel(const std::string& name, Policy policy, const std::function<scene(size_t)>& scene_of,
                    Call call, size_t most = SIZE_MAX, bool calls_own_sort = false) {
  for (const size_t count : block_counts(most)) {
    const scene where = scene_of(count);
    // Several callers would work on the same range at once.
    if (where.is_in_place && machine::condition == machine::many_callers) {
      return;
    }
    const auto on_range = [=](const auto& on) { return call(on, count); };
    row made =
        host_calls::make_row(row_name(name, std::to_string(count) + " elements"), 0, where, on_range, policy);
    // A call without a policy has loops of its own on stock, which no other type reaches.
    if constexpr (std::is_same_v<Policy, no_policy>) {
      made.contenders.push_back({"twin", made.contenders[1].call});
    } else {
      made.contenders.push_back({"twin", keeping_value(on_range, twin_of(policy))});
    }
    for (size_t rival = 1; calls_own_sort && rival != made.contenders.size(); ++rival) {
      made.contenders[rival].call = switched_off(made.contenders[rival].call);
    }
    // Stock's parallel sort calls its sequential one, so a call that is left may still be ours in part.
    calls_own_sort ? add_duel(made) : add_if_taken(made);
  }
}

// So many elements of a heavy functor take long enough.
inline constexpr size_t most_heavy_elements = 200'000;

}  // namespace lose
