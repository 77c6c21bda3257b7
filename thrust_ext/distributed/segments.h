// Segments, and the ranges that are made of them.
#pragma once

#include <thrust/device_ptr.h>
#include <thrust_ext/async/fill_async.h>
#include <thrust_ext/views/span_list.h>
#include <algorithm>

THRUST_EXT_NAMESPACE_BEGIN

/// Contiguous elements as Thrust's device system sees them: what `local()` returns.
template <class T>
class local_range {
 public:
  local_range(T* first, size_t count) : first_(first), count_(count) {}

  T* data() const { return first_; }
  size_t size() const { return count_; }
  thrust::device_ptr<T> begin() const { return thrust::device_ptr<T>(first_); }
  thrust::device_ptr<T> end() const { return thrust::device_ptr<T>(first_ + count_); }
  thrust::device_reference<T> operator[](size_t index) const {
    return *thrust::device_ptr<T>(first_ + index);
  }

 private:
  T* first_;
  size_t count_;
};

/// Contiguous elements in one place. It does not own them.
template <class T>
class segment {
 public:
  using value_type = std::remove_const_t<T>;

  segment(T* first, std::size_t count, thrust_ext::place where)
      : first_(first), count_(count), place_(where) {}

  T* data() const { return first_; }
  std::size_t size() const { return count_; }
  thrust_ext::place place() const { return place_; }

  /// A host segment is a range. On a device segment these throw std::logic_error.
  T* begin() const {
    if (!place_.is_host()) {
      throw std::logic_error("thrust_ext: the host cannot iterate over a segment on CUDA device " +
                             std::to_string(place_.device()) + "; use local()");
    }
    return first_;
  }
  T* end() const { return begin() + count_; }

  /// A range of Thrust's device iterators. Under CUDA, a host segment has none and throws std::logic_error.
  local_range<T> local() const {
    if (THRUST_EXT_HAS_CUDA && place_.is_host()) {
      throw std::logic_error("thrust_ext: a host segment has no device iterators; use begin() and end()");
    }
    return {first_, count_};
  }

 private:
  T* first_;
  std::size_t count_;
  thrust_ext::place place_;
};

namespace detail {

// The position in a sequence, with the operators of a random-access iterator.
template <class Derived>
class position {
 public:
  using difference_type = std::ptrdiff_t;

  explicit position(difference_type index = 0) : index_(index) {}
  difference_type index() const { return index_; }

  Derived& operator+=(difference_type steps) {
    index_ += steps;
    return static_cast<Derived&>(*this);
  }
  Derived& operator-=(difference_type steps) { return *this += -steps; }
  Derived& operator++() { return *this += 1; }
  Derived& operator--() { return *this -= 1; }
  Derived operator++(int) { return ++*this - 1; }
  Derived operator--(int) { return --*this + 1; }

  friend Derived operator+(Derived at, difference_type steps) { return at += steps; }
  friend Derived operator+(difference_type steps, Derived at) { return at += steps; }
  friend Derived operator-(Derived at, difference_type steps) { return at -= steps; }
  friend difference_type operator-(const Derived& a, const Derived& b) { return a.index() - b.index(); }
  friend bool operator==(const Derived& a, const Derived& b) { return a.index() == b.index(); }
  friend bool operator!=(const Derived& a, const Derived& b) { return a.index() != b.index(); }
  friend bool operator<(const Derived& a, const Derived& b) { return a.index() < b.index(); }
  friend bool operator>(const Derived& a, const Derived& b) { return a.index() > b.index(); }
  friend bool operator<=(const Derived& a, const Derived& b) { return a.index() <= b.index(); }
  friend bool operator>=(const Derived& a, const Derived& b) { return a.index() >= b.index(); }

 private:
  difference_type index_;
};

// [first, last) must lie within `size` elements.
inline void check_bounds(const char* role, std::ptrdiff_t first, std::ptrdiff_t last, size_t size) {
  if (first < 0 || last < first || static_cast<size_t>(last) > size) {
    throw std::invalid_argument(std::string("thrust_ext: the ") + role +
                                (first >= 0 && last >= first ? " is too short" : " is not a range") +
                                ": the call needs its elements [" + std::to_string(first) + ", " +
                                std::to_string(last) + "), and it has " + std::to_string(size));
  }
}

// Where part `part` of `parts` starts, when the first parts take one element more than the rest.
constexpr size_t block_start(size_t count, size_t parts, size_t part) {
  return count / parts * part + smaller(part, count % parts);
}

template <class T>
struct segment_table : run_index {
  std::vector<segment<T>> segments;
};

// Iterators share the table, so they outlive the range object, though not its memory.
template <class T>
class segmented_iterator : public position<segmented_iterator<T>> {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using pointer = T*;
  using reference = T&;

  segmented_iterator() = default;
  segmented_iterator(std::shared_ptr<const segment_table<T>> table, size_t start)
      : position<segmented_iterator>(static_cast<std::ptrdiff_t>(start)), table_(std::move(table)) {}

  const segment_table<T>* table() const { return table_.get(); }

  // What is left of the segment from here, up to `count` elements. This is not the end.
  segment<T> piece(size_t count) const {
    const auto at = static_cast<size_t>(this->index());
    const size_t number = table_->run_of(at);
    const segment<T>& whole = table_->segments[number];
    return {whole.data() + (at - table_->start(number)),
            detail::smaller(count, table_->start(number + 1) - at), whole.place()};
  }

  T& operator*() const { return *piece(1).begin(); }
  T* operator->() const { return piece(1).begin(); }
  T& operator[](std::ptrdiff_t steps) const { return *(*this + steps); }

 private:
  std::shared_ptr<const segment_table<T>> table_;
};

}  // namespace detail

/// Buffers that the program owns, as one range.
///
///   thrust_ext::segmented_span<float> all({{on_host, 100, place::host()}, {on_gpu, 900, place::cuda(0)}});
template <class T>
class segmented_span {
 public:
  using value_type = std::remove_const_t<T>;
  using iterator = detail::segmented_iterator<T>;
  static_assert(std::is_trivially_copyable_v<T>,
                "thrust_ext: elements that move between places must be trivially copyable");

  segmented_span() noexcept {
    static const detail::segment_table<T> none;
    table_ = {table_, &none};
  }

  /// Throws std::invalid_argument for an unknown device, or a pointer that is null or misaligned.
  explicit segmented_span(std::vector<segment<T>> parts) {
    auto table = std::make_shared<detail::segment_table<T>>();
    for (const segment<T>& part : parts) {
      detail::check_place(part.place());
      if (part.size() != 0) {
        detail::check_pointer("segment", part.data(), part.size());
      }
      if (detail::overflows(part.size(), sizeof(T), table->elements() * sizeof(T))) {
        detail::refuse("thrust_ext: the size of the range overflows at a segment of %llu elements",
                       part.size());
      }
      table->add(part.size());
    }
    table->segments = std::move(parts);
    table_ = std::move(table);
  }
  segmented_span(std::initializer_list<segment<T>> parts) : segmented_span(std::vector<segment<T>>(parts)) {}

  // Copying only, so that a span is never left without a table.
  segmented_span(const segmented_span&) = default;
  segmented_span& operator=(const segmented_span&) = default;
  ~segmented_span() = default;

  const std::vector<segment<T>>& segments() const { return table_->segments; }
  std::size_t size() const { return table_->elements(); }
  iterator begin() const { return {table_, 0}; }
  iterator end() const { return {table_, size()}; }

 private:
  std::shared_ptr<const detail::segment_table<T>> table_;
};

THRUST_EXT_NAMESPACE_END
