#pragma once

#include <thrust_ext/distributed/segment_algorithms.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

inline std::vector<place> default_places() {
  std::vector<place> places;
  for (int device = 0, count = device_count(); device < count; ++device) {
    places.push_back(place::cuda(device));
  }
  return places.empty() ? std::vector<place>{place::host()} : places;
}

}  // namespace detail

/// Owns `size()` value-initialised elements, in one segment of nearly equal size for each place.
///
///   thrust_ext::distributed_vector<float> d(n, {thrust_ext::place::host(), thrust_ext::place::cuda(0)});
template <class T>
class distributed_vector {
 public:
  using value_type = T;
  using iterator = detail::segmented_iterator<T>;
  using const_iterator = detail::segmented_iterator<const T>;

  distributed_vector() = default;

  /// By default there is a segment on each visible GPU, or else one on the host. A place may repeat.
  explicit distributed_vector(std::size_t count,
                              const std::vector<place>& places = detail::default_places()) {
    if (places.empty()) {
      throw std::invalid_argument("thrust_ext: a distributed_vector needs at least one place");
    }
    std::for_each(places.begin(), places.end(), detail::check_place);
    std::vector<segment<T>> parts;
    std::vector<segment<const T>> const_parts;
    for (std::size_t i = 0; i < places.size(); ++i) {
      const std::size_t part_size =
          detail::block_start(count, places.size(), i + 1) - detail::block_start(count, places.size(), i);
      memory_.push_back(detail::allocate<T>(places[i], part_size, detail::host_memory::pinned_if_gpu));
      parts.emplace_back(memory_.back().get(), part_size, places[i]);
      const_parts.emplace_back(memory_.back().get(), part_size, places[i]);
    }
    span_ = segmented_span<T>(std::move(parts));
    const_span_ = segmented_span<const T>(std::move(const_parts));
    thrust_ext::fill(span_, T());
  }

  distributed_vector(distributed_vector&& other) noexcept { swap(other); }
  distributed_vector& operator=(distributed_vector other) noexcept {
    swap(other);
    return *this;
  }
  ~distributed_vector() = default;

  void swap(distributed_vector& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(span_, other.span_);
    std::swap(const_span_, other.const_span_);
  }

  std::size_t size() const { return span_.size(); }
  const std::vector<segment<T>>& segments() { return span_.segments(); }
  const std::vector<segment<const T>>& segments() const { return const_span_.segments(); }
  iterator begin() { return span_.begin(); }
  iterator end() { return span_.end(); }
  const_iterator begin() const { return const_span_.begin(); }
  const_iterator end() const { return const_span_.end(); }

 private:
  std::vector<std::shared_ptr<T>> memory_;
  segmented_span<T> span_;
  segmented_span<const T> const_span_;
};

THRUST_EXT_NAMESPACE_END
