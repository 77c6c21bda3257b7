// Inputs for folds.
#pragma once

#include <testing/support/device.h>

// A copy of `values` on the device, after `offset` elements of `outside` and before 40 more.
template <class T>
struct device_range {
  explicit device_range(const std::vector<T>& values, size_t offset = 0, const T& outside = {})
      : buffer((offset + values.size() + 40) * sizeof(T)),
        first(buffer.at<T>(0) + offset),
        last(first + values.size()) {
    const std::vector<T> margin(offset + 40, outside);
    copy_bytes(buffer.at(0), margin.data(), offset * sizeof(T));
    copy_bytes(first, values.data(), values.size() * sizeof(T));
    copy_bytes(last, margin.data(), 40 * sizeof(T));
  }

  device_buffer buffer;
  T* first;
  T* last;
};

// On the host, two processors that differ in everything cover the paths of a fold.
inline void on_every_fold_path(const std::function<void()>& check) {
#if THRUST_EXT_HAS_CUDA
  on_every_path(check);
#else
  for (const bool has_avx2 : {true, false}) {
    SCOPED_TRACE(testing::Message() << "avx2 " << has_avx2);
    const pretend_processor scope({has_avx2, has_avx2 ? 0 : SIZE_MAX, 1});
    check();
  }
#endif
}
