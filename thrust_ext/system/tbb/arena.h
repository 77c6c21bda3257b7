// The TBB system: its policies, and how it shares the sequential system's work among the caller's arena.
#pragma once

#include <thrust_ext/system/cpp/processor.h>
#include <thrust_ext/system/cpp/sequential.h>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <functional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {
namespace tbb {

// Writing less than this takes about as long as handing it to another thread.
inline constexpr size_t min_part_bytes = size_t{64} << 10;
inline constexpr size_t max_parts = 256;

// Parts end on page boundaries, and the same run gives the same parts to the same arena slots, so the
// thread that first touches a page is the one that writes it later. With `may_steal`, a thread that has
// finished takes pieces of other parts, so that a slow or sleeping thread does not hold up the rest.
//
// TBB is slow to compile, so all fills share one instance, and files without a fill have none. A
// std::function holds a reference_wrapper without allocating.
template <class = void>
struct even_split {
  size_t address;
  size_t bytes;
  size_t parts;
  bool may_steal;

  size_t boundary(size_t part) const {
    const size_t offset = bytes / parts * part;
    return part == 0       ? 0
           : part == parts ? bytes
                           : offset + bytes_to_boundary(address + offset, cpp::page_bytes);
  }

  void run(const std::function<void(size_t, size_t)>& work) const {
    const bool steals = may_steal && bytes / parts >= 4 * min_part_bytes;
    const size_t piece_bytes = larger(min_part_bytes, round_up(bytes / parts / 16, cpp::page_bytes));
    struct alignas(cpp::line_bytes) cursor {
      std::atomic<size_t> next;
    } cursors[max_parts];
    for (size_t part = 0; steals && part < parts; ++part) {
      cursors[part].next.store(boundary(part), std::memory_order_relaxed);
    }

    const auto take_pieces_of = [&](size_t part) {
      std::atomic<size_t>& next = cursors[part].next;
      for (const size_t end = boundary(part + 1); next.load(std::memory_order_relaxed) < end;) {
        if (const size_t begin = next.fetch_add(piece_bytes, std::memory_order_relaxed); begin < end) {
          work(begin, smaller(end, begin + piece_bytes));
        }
      }
    };
    const auto start_with = [&](size_t part) {
      if (!steals) {
        work(boundary(part), boundary(part + 1));
        return;
      }
      for (size_t turn = 0; turn < parts; ++turn) {
        take_pieces_of((part + turn) % parts);
      }
    };
    ::tbb::parallel_for(size_t{0}, parts, start_with, ::tbb::static_partitioner());
  }
};

struct arena_threads {
  static constexpr const char* name = "tbb";

  static size_t count(size_t bytes) {
    const size_t parts = smaller(bytes / min_part_bytes, max_parts);
    return parts < 2 ? 1 : smaller(parts, static_cast<size_t>(::tbb::this_task_arena::max_concurrency()));
  }

  template <class Work>
  static void split_evenly(size_t address, size_t bytes, bool may_steal, const Work& work) {
    if (const size_t parts = count(bytes); parts == 1) {
      work(size_t{0}, bytes);
    } else {
      even_split<>{address, bytes, parts, may_steal}.run(std::cref(work));
    }
  }

  // The fewest items worth a task. Even a few calls of an unknown functor may be worth a thread each, so
  // there are tasks enough to even out their costs. Cheap items are known to need no such care.
  static size_t grain(size_t items, size_t item_bytes, bool are_cheap) {
    const size_t cheap_grain = ceil_div(min_part_bytes, item_bytes);
    const auto threads = static_cast<size_t>(::tbb::this_task_arena::max_concurrency());
    return are_cheap ? cheap_grain : larger(1, smaller(cheap_grain, items / (32 * threads)));
  }

  // Tasks get their own copy of `work`, because reading it from the caller's stack slows them all.
  template <class Work>
  static void split_on_demand(size_t items, size_t grain_items, const Work& work) {
    if (items <= grain_items) {
      work(size_t{0}, items);
      return;
    }
    ::tbb::parallel_for(::tbb::blocked_range<size_t>(0, items, grain_items),
                        [work](const ::tbb::blocked_range<size_t>& part) { work(part.begin(), part.end()); });
  }
};

using system = cpp::host_system<arena_threads>;

}  // namespace tbb

}  // namespace detail
THRUST_EXT_NAMESPACE_END
