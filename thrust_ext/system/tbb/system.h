// The TBB system: its policies, and how it shares the sequential system's work among the caller's arena.
#pragma once

#include <thrust_ext/system/cpp/processor.h>
#include <thrust_ext/system/cpp/system.h>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

THRUST_NAMESPACE_BEGIN
namespace system::tbb::detail {
struct tag;
struct par_t;
template <typename>
struct execution_policy;
}  // namespace system::tbb::detail
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {
namespace tbb {

struct arena_threads {
  static constexpr const char* name = "tbb";

  // Writing less than this takes about as long as handing it to another thread.
  static constexpr size_t min_part_bytes = size_t{64} << 10;

  static size_t count(size_t bytes) {
    return bytes < 2 * min_part_bytes
               ? 1
               : smaller(bytes / min_part_bytes, static_cast<size_t>(::tbb::this_task_arena::max_concurrency()));
  }

  // Parts end on page boundaries, and the same run gives the same parts to the same arena slots, so the
  // thread that first touches a page is the one that writes it later.
  template <class Work>
  static void split_evenly(size_t address, size_t bytes, const Work& work) {
    const size_t parts = count(bytes);
    if (parts == 1) {
      work(size_t{0}, bytes);
      return;
    }
    const auto boundary = [=](size_t part) {
      if (part == 0 || part == parts) {
        return part == 0 ? 0 : bytes;
      }
      const size_t offset = bytes / parts * part;
      return offset + bytes_to_boundary(address + offset, cpp::page_bytes);
    };
    ::tbb::parallel_for(
        size_t{0}, parts, [&](size_t part) { work(boundary(part), boundary(part + 1)); },
        ::tbb::static_partitioner());
  }
};

using system = cpp::host_system<arena_threads>;

}  // namespace tbb

// clang-format off
template <> struct policy_system<thrust::system::tbb::detail::tag> : served_by<tbb::system> {};
template <> struct policy_system<thrust::system::tbb::detail::par_t> : served_by<tbb::system> {};
template <> struct base_system<thrust::system::tbb::detail::execution_policy> : served_by<tbb::system> {};
// clang-format on

}  // namespace detail
THRUST_EXT_NAMESPACE_END
