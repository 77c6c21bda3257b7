// Chooses how TBB's threads share the calls of one place in the program, by timing both ways.
//
// Shares win where the data are still in the threads' caches. TBB's own loop, which splits on demand, wins
// where the work is uneven.
#pragma once

#include <thrust_ext/system/host/tuning.h>
#include <atomic>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::tbb {

// A longer call gains nothing from the caches, so shares are not even tried.
inline constexpr double max_short_call_seconds = 1e-3;

// The history of calls whose sizes are within a factor of two. Threads may race on it, which at worst costs a
// choice.
class call_history {
 public:
  // Now and then the slower way is tried again, for two calls in a row. The first of them only moves the data
  // to other caches.
  bool uses_shares(size_t items) {
    constexpr unsigned calls_between_trials = 128;
    const unsigned call = calls_.load(relaxed);
    calls_.store(call + 1, relaxed);
    const float on_demand = seconds_each_[0].load(relaxed);
    if (call < 2 || static_cast<double>(on_demand) * static_cast<double>(items) > max_short_call_seconds) {
      return false;
    }
    const bool is_trial = call % calls_between_trials / 2 == 3;
    return (seconds_each_[1].load(relaxed) < on_demand) != is_trial;
  }

  // One slow call, as when a thread loses its core, counts for little.
  void record(bool used_shares, size_t items, double seconds) {
    std::atomic<float>& known = seconds_each_[used_shares ? 1 : 0];
    const float most = 1.125F * known.load(relaxed);
    const auto each = static_cast<float>(seconds / static_cast<double>(items));
    known.store(most != 0 && each > most ? most : each, relaxed);
  }

 private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  std::atomic<unsigned> calls_{0};
  std::atomic<float> seconds_each_[2] = {};
};

class call_histories {
 public:
  // Null for a call that is too short or too long to time.
  call_history* of(size_t items) {
    const size_t doublings =
        63 - static_cast<size_t>(__builtin_clzll(items / host::min_placed_elements | 1U));
    return items >= host::min_placed_elements && doublings < sizes ? &by_size_[doublings] : nullptr;
  }

 private:
  static constexpr size_t sizes = 18;

  call_history by_size_[sizes];
};

}  // namespace detail::tbb
THRUST_EXT_NAMESPACE_END
