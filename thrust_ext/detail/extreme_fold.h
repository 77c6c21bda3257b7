// The fold that finds the first of the least numbers, of the greatest, or of both.
//
// Every lane starts from the range's first element. A NaN beats nothing and nothing beats it, so a NaN is the
// answer only if it comes first, as in a sequential loop.
#pragma once

#include <thrust_ext/detail/folds.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

enum class extreme : std::uint8_t { least, greatest };

// Whether the comparator is `<` or `>`.
enum class order : std::int8_t { descending = -1, ascending = 1 };

template <class T, size_t Count>
struct extremes_found {
  T values[Count];
  size_t indices[Count];
};

template <class Traits, class T, order Order, extreme... Sought>
struct extreme_fold {
  static constexpr size_t sought_count = sizeof...(Sought);
  using traits = Traits;
  using result = extremes_found<T, sought_count>;
  static constexpr fold_kind kind = fold_kind::extreme;
  static constexpr bool may_stop = false;

  template <class In>
  THRUST_EXT_HOST_DEVICE static result start(In in) {
    return {{copy_for<Sought, T>(*in)...}, {}};
  }
  THRUST_EXT_HOST_DEVICE static bool is_final(const result& /*found*/) { return false; }

  THRUST_EXT_HOST_DEVICE result combine(result a, const result& b) {
    (keep_better<Sought>(a, b), ...);
    return a;
  }

  template <class Stretch, class In>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take(result& found, Stretch part, In in) {
    if constexpr (Stretch::is_whole && Stretch::is_contiguous) {
      (improve<Sought>(found, part.begin, in), ...);
    } else if constexpr (Stretch::is_whole && sizeof(T) <= 2) {
      take_keys(found, part, in);
    } else {
      take_each(found, part, in);
    }
  }

  // Contiguous stretches leave the index of the stretch that holds each extreme. This moves it on to the
  // element. `in` is at the range's start. Under -ffast-math, no element need equal a NaN's value.
  static void locate(result& found, size_t count, const T* in) {
    for (size_t at = 0; at < sought_count; ++at) {
      size_t& index = found.indices[at];
      while (index + 1 < count && in[index] != found.values[at] && !is_nan(found.values[at])) {
        ++index;
      }
    }
  }

 private:
  template <extreme Which>
  static constexpr size_t slot = sought_count == 2 ? static_cast<size_t>(Which) : 0;

  // What makes the sought number the smallest.
  template <extreme Which>
  static constexpr int sign = static_cast<int>(Order) * (Which == extreme::least ? 1 : -1);

  template <extreme, class Value>
  THRUST_EXT_HOST_DEVICE static Value copy_for(const Value& value) {
    return value;
  }

  THRUST_EXT_HOST_DEVICE static bool is_nan([[maybe_unused]] const T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      return !(value >= value);  // NOLINT(misc-redundant-expression)
    } else {
      return false;
    }
  }

  template <extreme Which>
  THRUST_EXT_HOST_DEVICE static THRUST_EXT_ALWAYS_INLINE bool beats(T a, T b) {
    return sign<Which> > 0 ? a < b : b < a;
  }

  template <extreme Which>
  THRUST_EXT_HOST_DEVICE static void keep_better(result& a, const result& b) {
    constexpr size_t at = slot<Which>;
    if (beats<Which>(b.values[at], a.values[at]) ||
        (b.indices[at] < a.indices[at] && !beats<Which>(a.values[at], b.values[at]))) {
      a.values[at] = b.values[at];
      a.indices[at] = b.indices[at];
    }
  }

  template <extreme Which, class Index>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void offer(result& found, Index* indices, const T& value,
                                                             Index index) {
    if (beats<Which>(value, found.values[slot<Which>])) {
      found.values[slot<Which>] = value;
      indices[slot<Which>] = index;
    }
  }

  template <class Stretch, class In>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take_each(result& found, Stretch part, In in) {
    constexpr unsigned none = ~0U;
    unsigned offsets[] = {copy_for<Sought>(unsigned{none})...};
    for (unsigned i = 0; i < part.size(); ++i) {
      const T value = *(in + Stretch::offset(i));
      (offer<Sought>(found, offsets, value, Stretch::offset(i)), ...);
    }
    for (size_t at = 0; at < sought_count; ++at) {
      found.indices[at] = offsets[at] == none ? found.indices[at] : part.begin + offsets[at];
    }
  }

  // A short integer and its offset make one key, so that one instruction keeps the best of both.
  template <class Stretch, class In>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take_keys(result& found, Stretch part, In in) {
    int keys[] = {copy_for<Sought>(INT32_MAX)...};
    const auto lower = [](int& least, int key) { least = key < least ? key : least; };
    THRUST_EXT_UNROLL
    for (unsigned i = 0; i < part.size(); ++i) {
      const auto offset = static_cast<int>(Stretch::offset(i));
      (lower(keys[slot<Sought>],
             static_cast<int>(*(in + Stretch::offset(i))) * (sign<Sought> * max_lane_offset) + offset),
       ...);
    }
    const auto offset_of = [](int key) { return static_cast<unsigned>(key) % max_lane_offset; };
    (offer<Sought>(found, found.indices, *(in + offset_of(keys[slot<Sought>])),
                   part.begin + offset_of(keys[slot<Sought>])),
     ...);
  }

  // Compilers vectorise this, where they would not reorder a running minimum of floats. The best so far is
  // in every comparison's second place, which keeps a NaN from staying.
  template <extreme Which>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void improve(result& found, size_t begin, const T* in) {
    const T so_far = found.values[slot<Which>];
    const auto better = [](T a, T b) { return beats<Which>(a, b) ? a : b; };
    constexpr size_t quarter = contiguous_stretch_elements / 4;
    T bests[quarter];
    for (size_t i = 0; i < quarter; ++i) {
      bests[i] = better(better(in[i], better(in[quarter + i], so_far)),
                        better(in[2 * quarter + i], better(in[3 * quarter + i], so_far)));
    }
    offer<Which>(found, found.indices, best_of<Which, quarter>(bests), begin);
  }

  template <extreme Which, size_t Count>
  THRUST_EXT_HOST_DEVICE static THRUST_EXT_ALWAYS_INLINE T best_of(const T* values) {
    if constexpr (Count == 1) {
      return *values;
    } else {
      T better[Count / 2];
      for (size_t i = 0; i < Count / 2; ++i) {
        const T low = values[i];
        const T high = values[Count / 2 + i];
        better[i] = beats<Which>(high, low) ? high : low;
      }
      return best_of<Which, Count / 2>(better);
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
