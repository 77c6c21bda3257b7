// The sequential system: its policies, and the trivial way to share out work.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {
namespace cpp {

// The host algorithms serve every `host_system`. `Threads` says how their work is shared out.
template <class Threads>
struct host_system {};

struct calling_thread {
  static constexpr const char* name = "cpp";

  // How many threads `split_evenly` uses for this many bytes.
  static size_t count(size_t /*bytes*/) { return 1; }

  // Calls `work(begin, end)` on parts of the byte offsets of the run at `address`.
  template <class Work>
  static void split_evenly(size_t /*address*/, size_t bytes, bool /*may_steal*/, const Work& work) {
    work(size_t{0}, bytes);
  }

  // The size of the smallest parts that `split_on_demand` should make.
  static size_t grain(size_t items, size_t /*item_bytes*/, bool /*are_cheap*/) { return items; }

  // Calls `work(begin, end)` on parts of [0, items), whose items may differ in cost.
  template <class Work>
  static void split_on_demand(size_t items, size_t /*grain_items*/, const Work& work) {
    work(size_t{0}, items);
  }
};

// thrust::seq, which promises more about order than thrust::cpp::par does.
struct strict_order : calling_thread {
  static constexpr const char* name = "seq";
};

template <class Threads, class Policy>
void finish_empty_fill(host_system<Threads> /*system*/, Policy& /*policy*/) {}

using system = host_system<calling_thread>;
using seq_system = host_system<strict_order>;

}  // namespace cpp

}  // namespace detail
THRUST_EXT_NAMESPACE_END
