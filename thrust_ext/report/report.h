// The table that THRUST_EXT_REPORT prints at exit.
//
// Nearly every file of a program compiles this, so it keeps to the C library, whose headers are quick to
// read.
#pragma once

#include <thrust_ext/detail/verdict.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// Files that are built for different systems or GPUs share this namespace, so a process has one report. Its
// number changes whenever a type in it does.
namespace thrust_ext::process_2 {

struct reason_text {
  const char* word;
  const char* advice;
};

// In the order of `detail::reason`.
THRUST_EXT_PER_LIBRARY inline constexpr reason_text reason_texts[] = {
    {"none", ""},
    {"algorithm", "thrust_ext has no faster form of this call on this system"},
    {"policy", "the policy is thrust_ext::stock or is final, or its stream is being captured"},
    {"overload", "the program has its own overload of this algorithm, or of one that it is built on"},
    {"iterator",
     "contiguous ranges are taken, and on a parallel system zips, transforms and reversals of them"},
    {"overlap", "an input overlaps the output; write to another range"},
    {"memory",
     "this call is taken only in the device's own memory, and a copy only to or from pageable memory"},
    {"element", "the element, or the value, is not a number or a plain struct of a size that is taken"},
    {"functor",
     "this call gains only with a library operator or a placeholder expression, such as _1 * 2, on numbers"},
    {"inner", "the functor is one of Thrust's internal ones, so the call is a step of another algorithm"},
    {"copying", "in a CUDA file, a call on one thread is taken only if its arguments are trivially copyable"},
    {"order", "stock makes this call in order on one thread, and your code may rely on that"},
    {"flags", "-Os would make our loop slower than stock's; build with -O2"},
    {"rounding",
     "stock's order of sums, the thread's floating-point mode or an unusual value would show in the bits"},
    {"as_fast", "stock Thrust is already as fast on such a call"},
    {"keys", "recent sorts had keys that use most of their bits, or this call may not wait to find out"},
    {"scratch",
     "our form needs more temporary memory than stock's, and the policy has its own or none is left"},
    {"pinned",
     "the call needs pinned memory, which earlier calls have not yet earned, or which is in use or off"},
    {"size", "the range is too short to gain; join short calls into a longer one"},
    {"cached", "the range fits the cache, where stock Thrust is as fast with such a functor"},
    {"threads",
     "threads are too few or compete for the cores, this one has not used TBB, or the process has forked"},
    {"disabled", "THRUST_EXT_DISABLE is set"}};

inline constexpr unsigned reason_count = sizeof(reason_texts) / sizeof(reason_text);

using tally = unsigned long long;

// The names are copies, because the library that made the call may be unloaded before the report.
struct report_row {
  report_row* next;
  char algorithm[36];
  char system[8];
  tally bytes;
  tally nanoseconds;
  tally calls;
  tally taken;
  // One more for each call, so that the quickest count too.
  tally nanoseconds_by_reason[reason_count];
};

struct report_data {
  report_row* rows;
  tally buffers;
  tally held_buffers;
  tally buffer_bytes;
  tally buffer_nanoseconds;
  tally ordered_calls;
  tally ordered_nanoseconds;
  tally short_waits;
  tally short_wait_nanoseconds;
  tally first_wait_start;
  tally last_wait_end;
  bool covers_every_call;
};

THRUST_EXT_PER_PROCESS report_data report{};

THRUST_EXT_QUICK_TO_COMPILE void add_to(tally& total, tally amount) {
  __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
}

// A longer wait is for the kernel's work, which a `nosync_scope` cannot shorten.
inline constexpr tally max_short_wait_nanoseconds = 25'000;

THRUST_EXT_QUICK_TO_COMPILE void count_wait(tally start, tally end) {
  tally unset = 0;
  __atomic_compare_exchange_n(&report.first_wait_start, &unset, start, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  __atomic_store_n(&report.last_wait_end, end, __ATOMIC_RELAXED);
  if (end - start <= max_short_wait_nanoseconds) {
    add_to(report.short_waits, 1);
    add_to(report.short_wait_nanoseconds, end - start);
  }
}

// Null if there is no memory for a new row.
THRUST_EXT_QUICK_TO_COMPILE report_row* row_for(const char* algorithm, const char* system) {
  report_row* first = __atomic_load_n(&report.rows, __ATOMIC_ACQUIRE);
  while (true) {
    for (report_row* row = first; row != nullptr; row = row->next) {
      if (std::strcmp(row->algorithm, algorithm) == 0 && std::strcmp(row->system, system) == 0) {
        return row;
      }
    }
    auto* const added = static_cast<report_row*>(std::calloc(1, sizeof(report_row)));
    if (added == nullptr) {
      return nullptr;
    }
    added->next = first;
    std::strncpy(added->algorithm, algorithm, sizeof(added->algorithm) - 1);
    std::strncpy(added->system, system, sizeof(added->system) - 1);
    if (__atomic_compare_exchange_n(&report.rows, &first, added, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
      return added;
    }
    std::free(added);  // Another thread has added a row, which may be this one.
  }
}

THRUST_EXT_QUICK_TO_COMPILE double millions(tally count) {
  return static_cast<double>(count) / 1e6;
}

// Returns the reason for which the row's calls spent the most time with stock, or 0.
THRUST_EXT_QUICK_TO_COMPILE unsigned print_row(const report_row& row) {
  unsigned why = 0;
  tally most = 0;
  for (unsigned each = 1; each != reason_count; ++each) {
    if (row.nanoseconds_by_reason[each] > most) {
      why = each;
      most = row.nanoseconds_by_reason[each];
    }
  }
  std::fprintf(stderr, "%-26s %-6s %9llu %9llu %11.1f %10.2f", row.algorithm, row.system, row.calls,
               row.taken, millions(row.bytes), millions(row.nanoseconds));
  std::fprintf(stderr, why == 0 ? "\n" : "  %s\n", reason_texts[why].word);
  return why;
}

// A scope pays if many short waits take a twentieth of the time in which the program uses Thrust.
THRUST_EXT_QUICK_TO_COMPILE void print_waits() {
  const tally span = report.last_wait_end - report.first_wait_start;
  if (report.short_waits >= 100 && 20 * report.short_wait_nanoseconds >= span) {
    std::fprintf(stderr,
                 "Short calls waited %llu times, for %.1f of %.1f ms. If nothing needs their results sooner "
                 "than the default stream orders them, THRUST_EXT_NOSYNC=1 or a thrust_ext::nosync_scope "
                 "would skip those waits.\n",
                 report.short_waits, millions(report.short_wait_nanoseconds), millions(span));
  }
}

// The switch pays if the calls that it would free take a twentieth of the time in Thrust.
THRUST_EXT_QUICK_TO_COMPILE void print_ordered_calls(tally all_nanoseconds) {
  if (report.ordered_calls != 0 && 20 * report.ordered_nanoseconds >= all_nanoseconds) {
    std::fprintf(
        stderr,
        "%llu calls kept stock's order, for %.1f of %.1f ms. If your functors have no side effects and "
        "your operators are associative, THRUST_EXT_PURE=1 would speed them up.\n",
        report.ordered_calls, millions(report.ordered_nanoseconds), millions(all_nanoseconds));
  }
}

// The slowest rows come first, and those that would not fit a screen are summed in one.
THRUST_EXT_QUICK_TO_COMPILE void print_report() {
  constexpr unsigned max_rows = 12;
  report_row rest{nullptr, "the rest", "", 0, 0, 0, 0, {}};
  const report_row* slowest[max_rows] = {};
  tally calls = 0;
  tally taken = 0;
  tally nanoseconds = 0;
  for (const report_row* row = report.rows; row != nullptr; row = row->next) {
    calls += row->calls;
    nanoseconds += row->nanoseconds;
    taken += row->taken;
    const report_row* unplaced = row;
    for (const report_row*& placed : slowest) {
      if (unplaced != nullptr && (placed == nullptr || placed->nanoseconds < unplaced->nanoseconds)) {
        const report_row* const displaced = placed;
        placed = unplaced;
        unplaced = displaced;
      }
    }
    if (unplaced != nullptr) {
      rest.calls += unplaced->calls;
      rest.taken += unplaced->taken;
      rest.bytes += unplaced->bytes;
      rest.nanoseconds += unplaced->nanoseconds;
    }
  }
  std::fprintf(stderr,
               taken == 0 ? "thrust_ext was active, and took none of %llu calls.\n"
                          : "thrust_ext saw %llu calls, and took %llu.\n",
               calls, taken);
  if (calls != 0) {
    std::fputs(
        "algorithm                  system     calls     taken          MB         ms  most left for\n",
        stderr);
  }
  unsigned shown_reasons = 0;
  for (const report_row* row : slowest) {
    shown_reasons |= row == nullptr ? 0 : 1U << print_row(*row);
  }
  if (rest.calls != 0) {
    print_row(rest);
  }
  for (unsigned why = 1; why != reason_count; ++why) {
    if ((shown_reasons >> why & 1U) != 0) {
      std::fprintf(stderr, "%s: %s.\n", reason_texts[why].word, reason_texts[why].advice);
    }
  }
  if (report.buffers != 0) {
    std::fprintf(stderr,
                 "Temporary memory: %llu buffers, %llu of them from held memory, %.1f MB, %.2f ms to get and "
                 "return.\n",
                 report.buffers, report.held_buffers, millions(report.buffer_bytes),
                 millions(report.buffer_nanoseconds));
  }
  print_ordered_calls(nanoseconds);
  print_waits();
  if (!report.covers_every_call) {
    std::fputs("Compile with -DTHRUST_EXT_EXPLAIN to see the kinds of call that thrust_ext never takes.\n",
               stderr);
  }
}

}  // namespace thrust_ext::process_2
