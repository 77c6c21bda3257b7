// libgomp hangs in a forked child if the parent's thread has run a team. A program that forks may rely on
// stock using no team for a call, in the parent or in the child.
#pragma once

#include <thrust_ext/detail/config.h>

#include <omp.h>
#include <pthread.h>
#include <cstdint>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::omp {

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

}  // namespace detail::omp
THRUST_EXT_NAMESPACE_END
