// The record of a call, which the trace and the report are made of.
#pragma once

#include <thrust_ext/report/switches.h>

namespace thrust_ext::process_2 {

// A thread's outermost call. Those within it are part of its time, and are not recorded.
struct call_record {
  unsigned depth;
  unsigned why;
  bool uses_workers;
  bool kept_order;
  const char* algorithm;  // Null if the call is part of another thread's.
  const char* system;
  const char* path;
  std::size_t bytes;
  tally start;
};

THRUST_EXT_PER_PROCESS thread_local call_record current_call{};

// The calls on TBB or OpenMP that are under way. Stock's workers make sequential calls in the course of them.
THRUST_EXT_PER_PROCESS int calls_with_workers = 0;

// These are `noexcept`, or every call might throw, and g++ would keep the caller's floats in memory for it.
THRUST_EXT_PER_LIBRARY THRUST_EXT_QUICK_TO_COMPILE void begin_call(const char* algorithm, const char* system,
                                                                   std::size_t bytes, unsigned why,
                                                                   bool uses_workers) noexcept {
  if (current_call.depth++ == 0) {
    // Workers come here for each part of a call, and would queue for the count's cache line.
    if (uses_workers) {
      __atomic_fetch_add(&calls_with_workers, 1, __ATOMIC_RELAXED);
    }
    // Reading the clock would take longer than such a part does.
    const bool is_timed = (switches & reports) != 0 && algorithm != nullptr;
    current_call = {
        1, why, uses_workers, false, algorithm, system, "stock", bytes, is_timed ? nanoseconds_now() : 0};
  }
}

THRUST_EXT_QUICK_TO_COMPILE void record_outcome(unsigned why, const char* path) noexcept {
  if (current_call.depth == 1) {
    current_call.why = why;
    current_call.path = path;
  }
}

THRUST_EXT_PER_LIBRARY THRUST_EXT_QUICK_TO_COMPILE void end_call() noexcept {
  call_record& call = current_call;
  if (--call.depth != 0 || call.algorithm == nullptr) {
    return;
  }
  __atomic_fetch_sub(&calls_with_workers, call.uses_workers ? 1 : 0, __ATOMIC_RELAXED);
  if (report_row* const row = (switches & reports) != 0 ? row_for(call.algorithm, call.system) : nullptr) {
    const tally nanoseconds = nanoseconds_now() - call.start;
    add_to(row->nanoseconds, nanoseconds);
    add_to(report.ordered_calls, call.kept_order ? 1 : 0);
    add_to(report.ordered_nanoseconds, call.kept_order ? nanoseconds : 0);
    add_to(row->bytes, call.bytes);
    add_to(row->calls, 1);
    add_to(row->taken, call.why == 0 ? 1 : 0);
    add_to(row->nanoseconds_by_reason[call.why], nanoseconds + 1);
  }
  if ((switches & traces) != 0 && call.why == 0) {
    std::fprintf(stderr, "thrust_ext: algorithm=%s system=%s bytes=%zu path=%s\n", call.algorithm,
                 call.system, call.bytes, call.path);
  } else if ((switches & traces) != 0 && report.covers_every_call) {
    std::fprintf(stderr, "thrust_ext: algorithm=%s path=stock reason=%s\n", call.algorithm,
                 reason_texts[call.why].word);
  }
}

}  // namespace thrust_ext::process_2

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

static_assert(process::reason_count == static_cast<unsigned>(reason::disabled) + 1);

// Whether the user has said that the program's code may run in another order than on stock. Ask this last,
// because the report takes a no to mean that the switch would have made the call faster.
inline bool may_reorder() {
  if (!detail::is_pure() && detail::is_watched() && process::current_call.depth == 1) {
    process::current_call.kept_order = true;
  }
  return detail::is_pure();
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
