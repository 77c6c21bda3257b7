// The fold that finds the first of the least elements, of the greatest, or of both.
#pragma once

#include <thrust_ext/detail/fold/stretch.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

enum class extreme : std::uint8_t { least, greatest };

// How a comparator orders numbers, if it is `<` or `>` on their own type.
enum class order : std::int8_t { descending = -1, unknown = 0, ascending = 1 };

// Each thread holds its best elements in registers.
inline constexpr size_t max_extreme_bytes = 32;

template <class T, size_t Count>
struct extremes_found {
  T values[Count];
  size_t indices[Count];
  // With a NaN there is no order, and what stock returns depends on how it pairs the elements.
  bool has_nan;
};

template <class Traits, class T, class Compare, order Order, extreme... Sought>
struct extreme_fold {
  static constexpr size_t sought_count = sizeof...(Sought);
  using traits = Traits;
  using result = extremes_found<T, sought_count>;
  static constexpr size_t reach = 0;
  static constexpr fold_kind kind = fold_kind::extreme;
  static constexpr bool may_stop = std::is_floating_point_v<T>;
  static constexpr bool needs_addresses = false;

  Compare compare;

  template <class In>
  THRUST_EXT_HOST_DEVICE static result start(In in) {
    return {{copy_for<Sought, T>(*in)...}, {}, false};
  }
  THRUST_EXT_HOST_DEVICE static bool is_final(const result& found) { return may_stop && found.has_nan; }

  THRUST_EXT_HOST_DEVICE result combine(result a, const result& b) {
    (keep_better<Sought>(a, b), ...);
    a.has_nan = a.has_nan || b.has_nan;
    return a;
  }

  template <class Stretch, class In>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take(result& found, Stretch part, In in) {
    if constexpr (Order != order::unknown && Stretch::is_whole && Stretch::is_contiguous) {
      take_in_vectors(found, part, in);
    } else if constexpr (Order != order::unknown && Stretch::is_whole && sizeof(T) <= 2) {
      take_keys(found, part, in);
    } else {
      take_each(found, part, in);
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

  THRUST_EXT_NO_EXEC_CHECK
  template <extreme Which>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE bool beats(const T& a, const T& b) {
    return static_cast<bool>(Which == extreme::least ? detail::call_on(compare, a, b)
                                                     : detail::call_on(compare, b, a));
  }

  template <extreme Which>
  THRUST_EXT_HOST_DEVICE void keep_better(result& a, const result& b) {
    constexpr size_t at = slot<Which>;
    // One call, so that the lanes of a warp do not take turns at a heavy comparator.
    const bool is_earlier = b.indices[at] < a.indices[at];
    const T earlier = is_earlier ? b.values[at] : a.values[at];
    const T later = is_earlier ? a.values[at] : b.values[at];
    if (beats<Which>(later, earlier) != is_earlier) {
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
    bool has_nan = found.has_nan;
    for (unsigned i = 0; i < part.size(); ++i) {
      const T value = *(in + Stretch::offset(i));
      has_nan |= is_nan(value);
      (offer<Sought>(found, offsets, value, Stretch::offset(i)), ...);
    }
    found.has_nan = has_nan;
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

  // Compilers vectorise this, where they would not reorder a running minimum of floats.
  template <extreme Which, size_t Count>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE T best_of(const T* values) {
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

  template <extreme Which, class Stretch>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void improve(result& found, Stretch part, const T* in) {
    const T best = best_of<Which, contiguous_stretch_elements>(in);
    if (beats<Which>(best, found.values[slot<Which>])) {
      found.values[slot<Which>] = best;
      found.indices[slot<Which>] =
          part.begin + detail::first_offset<typename Stretch::template counter<const T*>>(
                           part, [&](size_t at) { return !beats<Which>(best, in[at]); });
    }
  }

  // Few stretches hold a better element, so one quick pass comes first.
  template <class Stretch>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take_in_vectors(result& found, Stretch part,
                                                                       const T* in) {
    using counter = typename Stretch::template counter<const T*>;
    const T bests[] = {found.values[slot<Sought>]...};
    counter better = 0;
    counter nans = 0;
    for (size_t i = 0; i < part.size(); ++i) {
      const T value = in[i];
      ((better |= static_cast<counter>(beats<Sought>(value, bests[slot<Sought>]))), ...);
      nans |= static_cast<counter>(is_nan(value));
    }
    found.has_nan = found.has_nan || nans != 0;
    if (better != 0) {
      (improve<Sought>(found, part, in), ...);
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
