// Binary searches for many values on the host.
//
// Each search looks at the very elements that stock's does, so the two agree even on a range that is not
// sorted.
#pragma once

#include <thrust_ext/system/host/executors/serial.h>
#include <thrust_ext/system/host/map/loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

enum class bound_kind : std::uint8_t { lower, upper, presence };

template <bound_kind Kind, class Sorted, class Less>
struct bound_finder {
  Sorted sorted;
  size_t length;
  Less less;

  template <class Value>
  THRUST_EXT_ALWAYS_INLINE bool lies_after(size_t index, const Value& value) {
    Sorted element = detail::advanced(sorted, index);
    if constexpr (Kind == bound_kind::upper) {
      return !static_cast<bool>(detail::call(less, value, *element));
    } else {
      return static_cast<bool>(detail::call(less, *element, value));
    }
  }

  // Ends a search between `low` and `high` with stock's loop, and writes its answer.
  template <class Values, class Out>
  THRUST_EXT_ALWAYS_INLINE size_t finish(size_t low, size_t high, Values sought, Out out) {
    const auto& value = *sought;
    while (low < high) {
      const size_t middle = (low + high) / 2;
      if (lies_after(middle, value)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if constexpr (Kind == bound_kind::presence) {
      detail::assign(*out, low != length &&
                               !static_cast<bool>(detail::call(less, value, *detail::advanced(sorted, low))));
    } else {
      detail::assign(*out, static_cast<std::ptrdiff_t>(low));
    }
    return low;
  }

  // Takes the steps that every search needs, without a branch.
  template <class Values>
  THRUST_EXT_ALWAYS_INLINE void narrow(size_t (&lows)[search_lanes], size_t (&highs)[search_lanes],
                                       Values values) {
    for (size_t least_left = length; least_left != 0; least_left = (least_left - 1) / 2) {
      Values sought = values;
      for (size_t lane = 0; lane != search_lanes; ++lane, ++sought) {
        const size_t middle = (lows[lane] + highs[lane]) / 2;
        const size_t is_after = 0 - size_t{lies_after(middle, *sought)};
        lows[lane] += (middle + 1 - lows[lane]) & is_after;
        highs[lane] = middle + ((highs[lane] - middle) & is_after);
        if constexpr (std::is_pointer_v<Sorted>) {
          __builtin_prefetch(sorted + (lows[lane] + highs[lane]) / 2);
        }
      }
    }
  }
};

// Searches for values that lie close together take the same branches, which the processor then guesses. So
// the searches go in step only while the last ones ended far apart.
template <class Finder, class Values, class Out>
THRUST_EXT_FLAT_CODE void find_bounds(Finder finder, Values values, Out out, size_t count) {
  const size_t nearby = detail::smaller(max_nearby_search_elements, finder.length / 16);
  bool are_scattered = false;
  // A few searches are enough to start with.
  for (size_t lanes = smaller(count, 4); count != 0; count -= lanes, lanes = smaller(count, search_lanes)) {
    size_t lows[search_lanes] = {};
    size_t highs[search_lanes];
    for (size_t& high : highs) {
      high = finder.length;
    }
    if (are_scattered && lanes == search_lanes) {
      finder.narrow(lows, highs, values);
    }
    size_t far_moves = 0;
    for (size_t lane = 0, last = 0; lane != lanes; ++lane, static_cast<void>(++values), ++out) {
      const size_t found = finder.finish(lows[lane], highs[lane], values, out);
      far_moves += lane != 0 && found - last + nearby > 2 * nearby ? 1 : 0;
      last = found;
    }
    are_scattered = 2 * far_moves >= lanes;
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
