// The checked spans of a batch, without the empty ones, and their values.
#pragma once

#include <thrust_ext/detail/errors.h>

#include <algorithm>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T, bool OneValueEach>
class span_list {
 public:
  explicit span_list(size_t spans) {
    spans_.reserve(spans);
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
    spans_.push_back({first, elements() + count});
  }

  size_t size() const { return spans_.size(); }
  size_t elements() const { return start(size()); }

  // The elements of all spans are numbered in one sequence.
  size_t start(size_t span) const { return span == 0 ? 0 : spans_[span - 1].end; }
  size_t count(size_t span) const { return spans_[span].end - start(span); }
  T* first(size_t span) const { return spans_[span].first; }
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

  size_t span_of(size_t element) const {
    return static_cast<size_t>(std::partition_point(spans_.begin(), spans_.end(),
                                                    [=](const entry& each) { return each.end <= element; }) -
                               spans_.begin());
  }

 private:
  struct entry {
    T* first;
    size_t end;
  };
  struct boxed {  // A vector of bool would hold bits.
    std::remove_cv_t<T> value;
  };

  std::vector<entry> spans_;
  std::vector<boxed> values_;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
