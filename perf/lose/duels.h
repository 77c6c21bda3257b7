// A duel is one call, made on thrust_ext, on stock and on its twin at each of many sizes.
#pragma once

#include <perf/values.h>

#include <algorithm>
#include <cstring>

namespace lose {

// Each file adds its duels to one of these. The core has a call or two for each route, and is all that runs
// under a condition or with less usual flags.
inline std::vector<action> core_duels;
inline std::vector<action> other_duels;

struct listed_in {
  listed_in(std::vector<action>& list, action add_duels) { list.push_back(std::move(add_duels)); }
};

// Past this size a slow call would take most of the suite's time, and show nothing new.
inline size_t slow_call_limit_bytes() {
  return THRUST_EXT_HAS_CUDA ? 128 * mib : mib;
}

inline std::string row_name(const std::string& name, const std::string& size) {
  return "lose " + (machine::condition.empty() ? THRUST_EXT_PERF_FLAGS : machine::condition) + "/" + name +
         "/" + size;
}

// Set while the core's duels are added.
inline bool is_core = false;

// A call that is left to stock costs only our test of it, which shows in the shortest rows of the core.
inline void add_if_taken(row made, size_t calls = 1) {
  made.is_timed_if_left = is_core && made.name.find("/3 elements") != std::string::npos;
  add_duel(made, calls);
}

// `call(policy)` is the row's call.
template <class Policy, class Call>
std::vector<contender> duellists(Policy policy, Call call) {
  return {{"thrust_ext", [=] { call(policy); }},
          {"stock", [=] { call(thrust_ext::stock(policy)); }},
          {"twin", [=] { call(twin_of(policy)); }}};
}

// Inputs leave room on both sides, for functors that read their neighbours.
template <class T>
const T* input(size_t which = 0) {
  return reinterpret_cast<const T*>(input_buffer(which) + 4 * kib);
}

struct duel_limits {
  size_t max_bytes = SIZE_MAX;
  // What the call reads of its largest input for each element, if that is more than it writes.
  size_t input_bytes = 0;
  size_t min_bytes = 0;
};

// Calls `add_size(count, name)` for each size.
template <class T, class AddSize>
void for_each_size(duel_limits limits, AddSize add_size) {
  const auto add = [&](size_t count, const std::string& size) {
    if (count * sizeof(T) >= limits.min_bytes && count * sizeof(T) <= limits.max_bytes &&
        count * std::max(sizeof(T), limits.input_bytes) <= machine::largest_bytes()) {
      add_size(count, size);
    }
  };
  // On CUDA the odd sizes end just past a whole number of waves of blocks.
  const size_t large = machine::large_bytes();
  const auto sizes = THRUST_EXT_HAS_CUDA && machine::condition.empty()
                         ? std::vector{16 * kib, mib, 2304 * kib, 9 * mib, 20 * mib, 128 * mib, gib}
                     : THRUST_EXT_HAS_CUDA ? std::vector{16 * kib, large / 4, large}
                     : machine::condition.empty()
                         ? std::vector{kib, 4 * kib, 64 * kib, mib, 16 * mib, large / 4}
                         : std::vector{64 * kib, 16 * mib};
  for (const size_t bytes : sizes) {
    add(bytes / sizeof(T), bytes % mib == 0 ? size_name(bytes) : std::to_string(bytes / kib) + " KiB");
  }
  // Last, because Thrust 3.0 keeps the tile size that it chose for a transform's first call. After a tiny
  // one, its large calls take up to five times as long.
  add(3, "3 elements");
}

// `call(policy, out, count)` writes `count` elements. A size is that of the output.
template <class T, class Call>
void add_duels(const std::string& name, Call call, duel_limits limits = {}) {
  T* const out = reinterpret_cast<T*>(output_buffer());
  for_each_size<T>(limits, [&](size_t count, const std::string& size) {
    add_if_taken({row_name(name, size), 0, count * sizeof(T),
                  duellists(ours(), [=](const auto& policy) { call(policy, out, count); })});
  });
}

// `call(policy, first, last)` returns a number. With `prepare(count)`, the range is the one that it prepares.
template <class T, class Call, class Policy = decltype(waiting())>
void add_fold(const std::string& name, Call call, duel_limits limits = {},
              const std::function<action(size_t)>& prepare = {}, Policy policy = waiting()) {
  const T* const first = prepare ? prepared_input<T>() : input<T>();
  for_each_size<T>(limits, [&](size_t count, const std::string& size) {
    const auto on_range = [=](const auto& on) { return call(on, first, first + count); };
    row made = value_row(row_name(name + ", " + type_name<T>(), size), 0, on_range,
                         prepare ? prepare(count) : action{}, policy);
    made.contenders.push_back({"twin", keeping_value(on_range, twin_of(policy))});
    // On CUDA, a call that is left may still get its temporary memory from us.
    THRUST_EXT_HAS_CUDA&& name.find("sort") == 0 ? add_duel(made) : add_if_taken(made);
  });
}

// Noise, with `value` at `index` or else at the end.
template <class T>
std::function<action(size_t)> with_planted(T value, size_t index) {
  return [=](size_t count) -> action {
    return [=] {
      prepare_copy_of(input<T>(), count * sizeof(T))();
      thrust::fill_n(ours(), prepared_input<T>() + std::min(index, count - 1), 1, value);
    };
  };
}

template <class T>
HOST_DEVICE std::uint32_t low_bits(T value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T) < 4 ? sizeof(T) : 4);
  return bits;
}

HOST_DEVICE inline std::uint32_t stir(std::uint32_t state, std::uint32_t rounds) {
  for (std::uint32_t round = 0; round < rounds; ++round) {
    state = (state ^ (state >> 15U)) * 0x2C1B3C6DU + round;
  }
  return state;
}

// Only 0 matches.
template <class T>
struct is_heavy_match {
  std::uint32_t rounds = 100;
  std::uint32_t stirred_zero = stir(0, rounds);
  HOST_DEVICE bool operator()(T x) const { return stir(low_bits(x), rounds) == stirred_zero; }
};

template <class T>
struct change_one_member {
  HOST_DEVICE T operator()(T x) const { return ++x.members[0], x; }
};

}  // namespace lose
