// A duel is one call, made on thrust_ext and on stock at each of many sizes.
#pragma once

#include <perf/harness.h>

#include <algorithm>
#include <cstring>

namespace lose {

// Past this size a slow call would take most of the suite's time, and show nothing new.
inline size_t slow_call_limit_bytes() {
  return THRUST_EXT_HAS_CUDA ? 128 * mib : mib;
}

inline std::string row_name(const std::string& name, const std::string& size) {
  return "lose " THRUST_EXT_PERF_FLAGS "/" + name + "/" + size;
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
        count * limits.input_bytes <= machine::largest_bytes()) {
      add_size(count, size);
    }
  };
  // On CUDA the odd sizes end just past a whole number of waves of blocks.
  const auto sizes =
      THRUST_EXT_HAS_CUDA
          ? std::vector{16 * kib, mib, 2304 * kib, 5 * mib, 9 * mib, 20 * mib, 128 * mib, gib}
          : std::vector{kib, 4 * kib, 16 * kib, 64 * kib, mib, 16 * mib, machine::large_bytes() / 2};
  for (const size_t bytes : sizes) {
    add(bytes / sizeof(T), bytes % mib == 0 ? size_name(bytes) : std::to_string(bytes / kib) + " KiB");
  }
  if (const size_t widest = machine::large_bytes() / 2 / std::max<size_t>(1, limits.input_bytes);
      !THRUST_EXT_HAS_CUDA && limits.input_bytes > 2 * sizeof(T) && widest * sizeof(T) > 16 * mib) {
    add(widest, size_name(widest * sizeof(T)));
  }
  // Last, because Thrust 3.0 keeps the tile size that it chose for a transform's first call. After a tiny
  // one, its large calls take up to five times as long.
  add(100, "100 elements");
  add(3, "3 elements");
}

// `call(policy, out, count)` writes `count` elements. A size is that of the output.
template <class T, class Call>
void add_duels(const std::string& name, Call call, duel_limits limits = {}) {
  T* const out = reinterpret_cast<T*>(output_buffer());
  for_each_size<T>(limits, [&](size_t count, const std::string& size) {
    add_duel(
        {row_name(name, size),
         0,
         count * sizeof(T),
         {{"thrust_ext", [=] { call(ours(), out, count); }}, {"stock", [=] { call(stock(), out, count); }}}});
  });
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

void add_functor_duels();
void add_index_duels();
void add_fill_duels();
void add_map_duels();
void add_fold_duels();

}  // namespace lose
