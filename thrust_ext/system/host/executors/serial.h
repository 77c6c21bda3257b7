// The sequential systems, and their executor.
#pragma once

#include <thrust_ext/detail/arithmetic.h>
#include <thrust_ext/detail/assign.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Each of these primitives has a folder of its own.
template <class Executor, class T>
struct fills;
template <class Executor, class Call>
struct maps;
template <class Executor, class Call>
struct folds;

// The host algorithms serve every `host_system`. The executor shares out their work.
template <class Executor>
struct host_system {
  using executor = Executor;
  template <class T>
  using fills = host::fills<Executor, T>;
  template <class Call>
  using maps = host::maps<Executor, Call>;
  template <class Call>
  using folds = host::folds<Executor, Call>;
  static constexpr const char* name = Executor::name;
  static constexpr bool is_cuda = false;
  static constexpr bool is_parallel = Executor::is_parallel;
  static constexpr bool uses_workers = is_parallel;
  // Whether stock has a parallel form of its scans, and of `copy_if`.
  static constexpr bool stock_scans_in_parallel = Executor::stock_scans_in_a_team;
  static constexpr bool stock_selects_in_parallel = Executor::stock_compacts_by_scans;
};

// Whether the program could tell which thread does an item: by its results, or by where pages and lines lie.
enum class placement : std::uint8_t { as_stock, free };

// Hides the type of some work, so that an executor's own code is compiled once.
struct work_reference {
  const void* work;
  void (*run)(const void* work, size_t begin, size_t end);

  void operator()(size_t begin, size_t end) const { run(work, begin, end); }

  template <class Range>
  void operator()(const Range& part) const {
    run(work, part.begin(), part.end());
  }
};

template <class Work>
work_reference reference_to(const Work& work) {
  return {&work,
          [](const void* from, size_t begin, size_t end) { (*static_cast<const Work*>(from))(begin, end); }};
}

// How stock works on an executor's system. The executor declares again those that hold there.
struct stock_traits {
  // Whether stock's threads all call one functor.
  static constexpr bool stock_has_one_functor = false;
  // Whether stock gives each thread the same part of a range on every call.
  static constexpr bool stock_is_static = false;
  // Whether stock's parallel sums have the same order on every run.
  static constexpr bool stock_sums_in_order = false;
  // Whether stock builds its compactions and sums by key on scans of temporary arrays.
  static constexpr bool stock_compacts_by_scans = false;
  static constexpr bool stock_scans_in_a_team = false;
  static constexpr bool stock_merges_in_parallel = false;
  // Stock sorts a shorter range on the calling thread.
  static constexpr size_t stock_min_shared_sort = 2;
};

// What each of our threads copies in order to call `op`. Where stock's threads share one object, ours do too.
template <class Executor, bool IsKnown, class Op>
auto for_threads(Op& op) {
  if constexpr (Executor::stock_has_one_functor && !IsKnown && !std::is_empty_v<Op>) {
    return functor_reference<Op>{__builtin_addressof(op)};
  } else {
    return op;
  }
}

// Whether another of the program's threads has asked lately. Threads may race on the count, which at worst
// shortens it.
THRUST_EXT_PER_LIBRARY inline bool has_several_callers() {
  constexpr unsigned wary_calls = 64;
  static thread_local char this_caller;
  static char* last_caller = &this_caller;
  static unsigned calls_until_calm = 0;
  const unsigned wary = __atomic_exchange_n(&last_caller, &this_caller, __ATOMIC_RELAXED) != &this_caller
                            ? wary_calls
                            : __atomic_load_n(&calls_until_calm, __ATOMIC_RELAXED);
  __atomic_store_n(&calls_until_calm, wary == 0 ? 0 : wary - 1, __ATOMIC_RELAXED);
  return wary != 0;
}

struct calling_thread : stock_traits {
  static constexpr const char* name = "cpp";
  static constexpr bool is_parallel = false;

  static size_t threads() { return 1; }
  static bool is_crowded() { return false; }

  // Calls `work(begin, end)` on parts of [0, items). A part of `grain` items or fewer is not split.
  template <class Work>
  static void split(size_t items, size_t /*grain*/, const Work& work, placement /*where*/ = {}) {
    work(size_t{0}, items);
  }
};

struct seq_thread : calling_thread {
  static constexpr const char* name = "seq";
};

using system = host_system<calling_thread>;
using seq_system = host_system<seq_thread>;

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
