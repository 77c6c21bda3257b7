// What the rows of the host's scans, compactions and sorts share: their inputs, and how they call stock.
#pragma once

#include <perf/values.h>

#include <utility>

namespace host_calls {

// A call with this tag is one that names no policy. On TBB, only those get stock's parallel scans and
// `copy_if`.
using no_policy = thrust::device_system_tag;

inline std::uint64_t random_at(size_t index) {
  return machine::mix(machine::mix(index + 1) ^ 0x5851F42D4C957F2DU);
}

// Sets the prepared input to `element(index)`.
template <class T, class Element>
action prepare(size_t count, Element element) {
  const std::function<T(size_t)> erased = [=](size_t index) { return static_cast<T>(element(index)); };
  return
      [=] { thrust::tabulate(stock(), prepared_input<T>(), prepared_input<T>() + count, std::cref(erased)); };
}

// Keys that rise by one after a random stretch of about `length`.
inline action prepare_groups(size_t count, size_t length) {
  return [=] {
    auto* const keys = prepared_input<unsigned>();
    for (unsigned i = 0, key = 0; i != count; ++i) {
      keys[i] = key += random_at(i) % length == 0 ? 1 : 0;
    }
  };
}

// What a call reads and writes.
struct scene {
  action prepare;
  // The output has this size, but only as many bytes as the call returns count.
  size_t output_bytes;
  // If so, each call finds a new copy of the prepared input in the output.
  bool is_in_place = false;
};

// `call(policy)` returns how many bytes of the output hold its result.
template <class Call, class Policy>
row make_row(const std::string& name, size_t moved_bytes, const scene& where, Call call, Policy policy) {
  row made{name,
           moved_bytes,
           where.output_bytes,
           {{"thrust_ext", keeping_value(call, policy)},
            {"stock", keeping_value(call, thrust_ext::stock(policy))}}};
  made.prepare = where.prepare;
  if (where.is_in_place) {
    made.before_each_call = [bytes = where.output_bytes] {
      thrust::copy_n(stock(), spare_buffer(), bytes, output_buffer());
    };
  }
  made.collect_output = [bytes = where.output_bytes] {
    thrust::fill(ours(), output_buffer() + last_value, output_buffer() + bytes, byte{0});
  };
  return made;
}

template <class T>
T* output() {
  return reinterpret_cast<T*>(output_buffer());
}

inline std::int64_t bytes_up_to(const void* end) {
  return static_cast<const byte*>(end) - output_buffer();
}

struct particle {
  float depth;
  unsigned id;
  float place[2];
};

struct is_nearer {
  bool operator()(const particle& a, const particle& b) const { return a.depth < b.depth; }
};

struct is_odd {
  bool operator()(unsigned x) const { return (x & 1U) != 0; }
};

}  // namespace host_calls
