// The checked spans of a batch, without the empty ones, and their values.
#pragma once

#include <thrust_ext/detail/errors.h>
#include <algorithm>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Numbers the elements of many runs in one sequence.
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

template <class T, bool OneValueEach>
class span_list : public run_index {
 public:
  explicit span_list(size_t spans) {
    firsts_.reserve(spans);
    values_.reserve(OneValueEach ? spans : 1);
  }

  // `number` is the span's place in the caller's list.
  template <class Value>
  void add(size_t number, T* first, size_t count, const Value& value) {
    if (count == 0) {
      return;
    }
    if (first == nullptr || reinterpret_cast<std::uintptr_t>(first) % alignof(T) != 0) {
      char role[48];
      std::snprintf(role, sizeof(role), "span at index %zu", number);
      detail::check_pointer(role, first, count);
    }
    if (detail::overflows(count, sizeof(T), elements() * sizeof(T))) {
      refuse("thrust_ext: the size of the batch overflows at span %llu, of %llu elements", number, count);
    }
    if (OneValueEach || values_.empty()) {
      values_.push_back({static_cast<std::remove_cv_t<T>>(value)});
    }
    firsts_.push_back(first);
    run_index::add(count);
  }

  size_t size() const { return firsts_.size(); }
  T* first(size_t span) const { return firsts_[span]; }
  const std::remove_cv_t<T>& value(size_t span) const { return values_[OneValueEach ? span : 0].value; }

  bool has_overlap() const {
    std::vector<std::pair<size_t, size_t>> bounds(size());
    for (size_t span = 0; span != size(); ++span) {
      const auto begin = reinterpret_cast<std::uintptr_t>(first(span));
      bounds[span] = {begin, begin + count(span) * sizeof(T)};
    }
    if (!std::is_sorted(bounds.begin(), bounds.end())) {
      std::sort(bounds.begin(), bounds.end());
    }
    return std::adjacent_find(bounds.begin(), bounds.end(), [](const auto& low, const auto& high) {
             return high.first < low.second;
           }) != bounds.end();
  }

 private:
  struct boxed {  // A vector of bool would hold bits.
    std::remove_cv_t<T> value;
  };

  std::vector<T*> firsts_;
  std::vector<boxed> values_;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
