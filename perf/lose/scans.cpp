// The host's scans, sums and compactions, on the inputs that suit stock best.
#include <perf/elements.h>
#include <perf/lose/host_duels.h>
#include <thrust/for_each.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

#include <cstdio>

namespace lose {
namespace {

using host_calls::is_odd;
using host_calls::prepare;

struct heavy_sum {
  is_heavy_match<unsigned> matches{30};
  unsigned operator()(unsigned a, unsigned b) const { return matches(b) ? a : a + b; }
};

// All of its work lies in a few neighbouring elements.
struct uneven_work {
  const unsigned* first_heavy;
  const unsigned* last_heavy;
  void operator()(unsigned& x) const { x = stir(x, &x >= first_heavy && &x < last_heavy ? 2000 : 1); }
};

// Keys that count up, with each repeated `length` times.
std::function<scene(size_t)> keys_in_groups(size_t length, bool is_in_place = false) {
  return [=](size_t n) {
    return scene{prepare<unsigned>(n, [=](size_t i) { return i / length; }), 2 * n * sizeof(unsigned),
                 is_in_place};
  };
}

template <class Policy>
void add_sum_duels(const std::string& how, Policy policy) {
  const auto* const in = input<unsigned>();
  auto* const out = output<unsigned>();
  add_block_duel("inclusive_scan" + how, policy, keys_in_groups(1), [=](const auto& on, size_t n) {
    return bytes_up_to(thrust::inclusive_scan(on, in, in + n, out));
  });
  add_block_duel(
      "exclusive_scan, heavy" + how, policy, keys_in_groups(1),
      [=](const auto& on, size_t n) {
        return bytes_up_to(thrust::exclusive_scan(on, in, in + n, out, 0U, heavy_sum{}));
      },
      most_heavy_elements);
}

template <class Policy>
void add_compaction_duels(const std::string& how, Policy policy) {
  const auto* const in = prepared_input<unsigned>();
  auto* const out = output<unsigned>();
  for (const unsigned odd : {0U, 1U}) {
    const auto all_alike = [=](size_t n) {
      return scene{prepare<unsigned>(n, [=](size_t /*i*/) { return odd; }), n * sizeof(unsigned)};
    };
    add_block_duel((odd != 0 ? "copy_if, all kept" : "copy_if, none kept") + how, policy, all_alike,
                   [=](const auto& on, size_t n) {
                     return bytes_up_to(thrust::copy_if(on, in, in + n, out, is_odd{}));
                   });
  }
  add_block_duel(
      "copy_if, heavy" + how, policy, keys_in_groups(1),
      [=](const auto& on, size_t n) {
        return bytes_up_to(thrust::copy_if(on, in, in + n, out, is_heavy_match<unsigned>{30}));
      },
      most_heavy_elements);
  using large = record<unsigned, 32>;
  add_block_duel(
      "copy_if, 128-byte struct" + how, policy,
      [](size_t n) { return scene{prepare<unsigned>(32 * n, host_calls::random_at), n * sizeof(large)}; },
      [first = prepared_input<large>()](const auto& on, size_t n) {
        const auto is_rare = [](const large& each) { return each.members[0] % 8 == 0; };
        return bytes_up_to(thrust::copy_if(on, first, first + n, output<large>(), is_rare));
      },
      most_heavy_elements);
  add_block_duel("remove, only the first" + how, policy, keys_in_groups(1, true),
                 [=](const auto& on, size_t n) { return bytes_up_to(thrust::remove(on, out, out + n, 0U)); });
}

void add_duels_by_key() {
  const auto* const keys = prepared_input<unsigned>();
  const auto* const in = input<unsigned>();
  auto* const out = output<unsigned>();
  for (const size_t length : {size_t{1}, SIZE_MAX}) {
    const std::string groups = length == 1 ? ", groups of 1" : ", one group";
    add_block_duel("inclusive_scan_by_key" + groups, no_policy{}, keys_in_groups(length),
                   [=](const auto& on, size_t n) {
                     return bytes_up_to(thrust::inclusive_scan_by_key(on, keys, keys + n, in, out));
                   });
    add_block_duel("reduce_by_key" + groups, no_policy{}, keys_in_groups(length),
                   [=](const auto& on, size_t n) {
                     return bytes_up_to(thrust::reduce_by_key(on, keys, keys + n, in, out, out + n).second);
                   });
    add_block_duel("unique" + groups, no_policy{}, keys_in_groups(length, true),
                   [=](const auto& on, size_t n) { return bytes_up_to(thrust::unique(on, out, out + n)); });
  }
}

void add_other_duels() {
  const auto* const in = input<unsigned>();
  auto* const out = output<unsigned>();
  const auto add = [](const std::string& name, auto... rest) { add_block_duel(name, no_policy{}, rest...); };
  add(
      "reduce, heavy", keys_in_groups(1),
      [=](const auto& on, size_t n) {
        return *out = thrust::reduce(on, in, in + n, 0U, heavy_sum{}), bytes_up_to(out + 1);
      },
      most_heavy_elements);
  add("reduce, own operator on floats", keys_in_groups(1), [=](const auto& on, size_t n) {
    const auto larger = [](float a, float b) { return a < b ? b : a; };
    return *output<float>() = thrust::reduce(on, input<float>(), input<float>() + n, 0.F, larger),
           bytes_up_to(out + 1);
  });
  add(
      "for_each, uneven", keys_in_groups(1),
      [=](const auto& on, size_t n) {
        return bytes_up_to(
            thrust::for_each(on, out, out + n, uneven_work{out + 3 * n / 10, out + 31 * n / 100}));
      },
      most_heavy_elements);
}

const listed_in core_scan_duels(core_duels, [] {
  if (THRUST_EXT_HAS_OMP && thrust_ext::detail::stock_scans_in_teams &&
      machine::condition == machine::limited) {
    std::puts("Left out: scans and compactions under a limit of one thread, which this stock gets wrong.");
    return;
  }
  add_sum_duels(", with a policy", thrust::device);
  add_compaction_duels(", with a policy", thrust::device);
});

const listed_in other_scan_duels(other_duels, [] {
  if constexpr (THRUST_EXT_HAS_TBB != 0) {
    add_sum_duels("", no_policy{});
    add_compaction_duels("", no_policy{});
  }
  add_duels_by_key();
  add_other_duels();
});

}  // namespace
}  // namespace lose
