// Views of equal extents as a list of rows.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

inline constexpr size_t max_rank = 8;

// One number for each view. View 0 is the output.
template <size_t Views>
struct per_view {
  size_t of[Views];
};

template <size_t Views>
struct dimension {
  size_t extent;
  per_view<Views> pitch_bytes;
};

// Dimensions in the order of the output's memory: 0 runs along a row. There is always at least one.
template <size_t Views>
struct layout {
  size_t rank = 0;
  dimension<Views> dimensions[max_rank] = {};

  THRUST_EXT_HOST_DEVICE size_t elements() const {
    size_t product = 1;
    for (size_t d = 0; d < rank; ++d) {
      product *= dimensions[d].extent;
    }
    return product;
  }

  THRUST_EXT_HOST_DEVICE bool has_contiguous_rows(const per_view<Views>& element_bytes) const {
    for (size_t view = 0; view < Views; ++view) {
      if (dimensions[0].pitch_bytes.of[view] != element_bytes.of[view]) {
        return false;
      }
    }
    return true;
  }

  // Adds a dimension in its place. One of extent 1 changes nothing.
  THRUST_EXT_HOST_DEVICE void insert(const dimension<Views>& added) {
    if (added.extent != 1) {
      size_t d = rank++;
      for (; d > 0 && dimensions[d - 1].pitch_bytes.of[0] > added.pitch_bytes.of[0]; --d) {
        dimensions[d] = dimensions[d - 1];
      }
      dimensions[d] = added;
    }
  }

  // Joins each dimension that goes on, in every view, where the one inside it ends.
  THRUST_EXT_HOST_DEVICE void merge(const per_view<Views>& element_bytes) {
    if (rank == 0) {
      dimensions[0] = {1, element_bytes};
    }
    size_t last = 0;
    for (size_t d = 1; d < rank; ++d) {
      bool continues = true;
      for (size_t view = 0; view < Views; ++view) {
        continues = continues && dimensions[d].pitch_bytes.of[view] ==
                                     dimensions[last].extent * dimensions[last].pitch_bytes.of[view];
      }
      if (continues) {
        dimensions[last].extent *= dimensions[d].extent;
      } else {
        dimensions[++last] = dimensions[d];
      }
    }
    rank = last + 1;
  }
};

template <class T>
THRUST_EXT_HOST_DEVICE T* offset_by(T* pointer, size_t bytes) {
  // NOLINTNEXTLINE(*-const-cast): the result is as const as `pointer`.
  return reinterpret_cast<T*>(const_cast<byte*>(reinterpret_cast<const volatile byte*>(pointer)) + bytes);
}

struct division {
  size_t quotient;
  size_t remainder;
};

// Division by a number that many threads share, as a multiplication. Exact for every dividend.
class divider {
 public:
  divider() = default;
  THRUST_EXT_HOST_DEVICE explicit divider(size_t divisor)
      : divisor_(divisor), reciprocal_(SIZE_MAX / divisor) {}

  THRUST_EXT_HOST_DEVICE division divide(size_t value) const {
#ifdef __CUDA_ARCH__
    const size_t estimate = __umul64hi(value, reciprocal_);
#else
    const auto estimate = static_cast<size_t>(static_cast<__uint128_t>(value) * reciprocal_ >> 64U);
#endif
    const size_t remainder = value - estimate * divisor_;  // The estimate is right or one too low.
    return remainder < divisor_ ? division{estimate, remainder}
                                : division{estimate + 1, remainder - divisor_};
  }

 private:
  size_t divisor_ = 1;
  size_t reciprocal_ = SIZE_MAX;
};

// Finds a point of a layout's dimensions from `first_dimension` on, given its number in memory order.
template <size_t Views>
class locator {
 public:
  THRUST_EXT_HOST_DEVICE locator(const layout<Views>& shape, size_t first_dimension) {
    for (size_t d = first_dimension; d < shape.rank; ++d) {
      points_ *= shape.dimensions[d].extent;
      extents_[rank_] = divider(shape.dimensions[d].extent);
      pitch_bytes_[rank_++] = shape.dimensions[d].pitch_bytes;
    }
  }

  THRUST_EXT_HOST_DEVICE size_t points() const { return points_; }

  THRUST_EXT_HOST_DEVICE per_view<Views> offset_bytes(size_t point) const {
    per_view<Views> offsets{};
    THRUST_EXT_UNROLL
    for (unsigned d = 0; d < max_rank; ++d) {
      const bool is_last = d + 1 >= rank_;
      const auto [outer_point, coordinate] = is_last ? division{0, point} : extents_[d].divide(point);
      point = outer_point;
      THRUST_EXT_UNROLL
      for (size_t view = 0; view < Views; ++view) {
        offsets.of[view] += coordinate * pitch_bytes_[d].of[view];
      }
      if (is_last) {
        break;
      }
    }
    return offsets;
  }

 private:
  unsigned rank_ = 0;
  size_t points_ = 1;
  divider extents_[max_rank];
  per_view<Views> pitch_bytes_[max_rank] = {};
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
