// The OpenMP system: an executor that shares the host's work among a team, as stock does.
#pragma once

#include <omp.h>
#include <pthread.h>
#include <thrust_ext/system/host/executors/serial.h>
#include <thrust_ext/system/host/float_mode.h>
#include <cstdint>
#include <exception>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::omp {

// libgomp hangs in a forked child if the parent's thread has run a team. A program that forks may rely on
// stock using no team for a call, in the parent or in the child.
// Whether stock would have run a team on this thread too.
enum class team_history : std::uint8_t { none, ours_alone, stocks_too };

THRUST_EXT_PER_LIBRARY inline thread_local team_history teams_so_far = team_history::none;
THRUST_EXT_PER_LIBRARY inline bool is_forked_child = false;

// A team that only we have needed is ended, so that the child can start its own.
THRUST_EXT_PER_LIBRARY inline void prepare_fork() {
  if (teams_so_far == team_history::ours_alone && omp_pause_resource_all(omp_pause_soft) == 0) {
    teams_so_far = team_history::none;
  }
}

THRUST_EXT_PER_LIBRARY inline void enter_child() {
  is_forked_child = true;
}

THRUST_EXT_PER_LIBRARY inline const bool sees_forks = pthread_atfork(prepare_fork, nullptr, enter_child) == 0;

// Whether we may run a team where stock runs none.
inline bool may_add_team() {
  if (!sees_forks || is_forked_child) {
    return false;
  }
  teams_so_far = teams_so_far == team_history::none ? team_history::ours_alone : teams_so_far;
  return true;
}

// An exception must not leave a parallel region. Segments and ranks promise to hand one to the caller.
class first_error {
 public:
  template <class Step>
  void guard(const Step& step) {
#ifdef __cpp_exceptions
    try {
      step();
    } catch (...) {
#pragma omp critical(thrust_ext_first_error)
      error_ = error_ ? error_ : std::current_exception();
    }
#else
    step();
#endif
  }

  void rethrow() const {
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

 private:
  std::exception_ptr error_;
};

struct team : host::stock_traits {
  static constexpr const char* name = "omp";
  static constexpr bool is_parallel = true;
  static constexpr bool stock_has_one_functor = true;
  static constexpr bool stock_is_static = true;
  static constexpr bool stock_sums_in_order = true;
  static constexpr bool stock_compacts_by_scans = true;
  static constexpr bool stock_scans_in_a_team = stock_scans_in_teams;

  // A team starts this many times sooner than TBB's tasks do, so it pays for that much less work.
  static constexpr size_t quicker_start = 2;
  // One thread never takes more items than this alone. The team's next call would have to fetch them all from
  // that core's cache, which costs more than starting the team.
  static constexpr size_t max_unshared_items = 16384;

  static size_t threads() {
    return omp_get_active_level() < omp_get_max_active_levels()
               ? smaller(static_cast<size_t>(omp_get_max_threads()),
                         static_cast<size_t>(omp_get_thread_limit()))
               : 1;
  }

  // Asking takes a system call. Not const, so that tests can pretend to have more.
  THRUST_EXT_PER_LIBRARY static size_t& cores() {
    static auto count = static_cast<size_t>(omp_get_num_procs());
    return count;
  }

  // Whether threads compete for the cores, so that a team must wait long for its last member. Each calling
  // thread has a team of its own.
  static bool is_crowded() { return host::has_several_callers() || threads() > cores(); }

  // Whether we may use threads where stock uses one.
  static bool may_add_threads() { return !is_crowded() && omp::may_add_team(); }

  // Into how many blocks stock cuts a reduction, and a scan. The bits of a floating-point result depend on
  // it.
  static size_t stock_reduce_blocks() { return static_cast<size_t>(omp_get_num_procs()); }
  static size_t stock_scan_blocks() { return static_cast<size_t>(omp_get_max_threads()); }

  // Where placement is free, each share is cut into this many parts, and its second half goes to whichever
  // threads come first. One slow thread then holds up no other.
  static constexpr size_t share_parts = 16;

  // For work that stock gives to a team too.
  template <class Work>
  static void split(size_t items, size_t grain, const Work& work, host::placement where = {}) {
    teams_so_far = team_history::stocks_too;
    if (items <= smaller(grain / quicker_start, max_unshared_items)) {
      work(size_t{0}, items);
    } else {
      run_team(items, host::reference_to(work), where);
    }
  }

  template <class Work>
  static void share_blocks(size_t blocks, const Work& work, host::placement where) {
    run_team(blocks, host::reference_to(work), where);
  }

 private:
  // Each thread gets the share that a static schedule gives it, so the pages and cache lines that it has
  // touched stay its own. The team is always whole: libgomp ends the threads that a smaller one leaves out.
  // As a template, this is compiled only in a file that calls it.
  template <class Reference>
  __attribute__((noinline)) static void run_team(size_t items, Reference work, host::placement where) {
    const host::float_state callers_state = host::float_state::current();
    first_error error;
    size_t next_spare = 0;
#pragma omp parallel
    {
      const host::borrowed_float_state state(callers_state);
      const auto size = static_cast<size_t>(omp_get_num_threads());
      const size_t part = where == host::placement::free ? items / size / share_parts : 0;
      const auto start_of = [=](size_t thread) {
        return items / size * thread + smaller(thread, items % size);
      };
      const auto thread = static_cast<size_t>(omp_get_thread_num());
      size_t begin = start_of(thread);
      size_t end = start_of(thread + 1) - share_parts / 2 * part;
      while (begin != end) {
        error.guard([&] { work(begin, end); });
        const size_t spare = part == 0 ? SIZE_MAX : __atomic_fetch_add(&next_spare, 1, __ATOMIC_RELAXED);
        if (spare >= share_parts / 2 * size) {
          break;
        }
        end = start_of(spare % size + 1) - spare / size * part;
        begin = end - part;
      }
    }
    error.rethrow();
  }
};

using system = host::host_system<team>;

}  // namespace detail::omp
THRUST_EXT_NAMESPACE_END
