// Numbers the elements of many runs in one sequence.
#pragma once

#include <thrust_ext/detail/arithmetic.h>
#include <algorithm>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

class run_index {
 public:
  void add(size_t count) { ends_.push_back(elements() + count); }

  size_t elements() const { return start(ends_.size()); }
  size_t start(size_t run) const { return run == 0 ? 0 : ends_[run - 1]; }
  size_t count(size_t run) const { return ends_[run] - start(run); }

  size_t run_of(size_t element) const {
    return static_cast<size_t>(std::upper_bound(ends_.begin(), ends_.end(), element) - ends_.begin());
  }

 private:
  std::vector<size_t> ends_;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
