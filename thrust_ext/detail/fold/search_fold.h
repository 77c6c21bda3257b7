// The fold that finds the first index at which a predicate gives the wanted answer.
#pragma once

#include <thrust_ext/detail/fold/stretch.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// What a search asks its predicate: of each operand's element, or of the next element and this one.
enum class sought : std::uint8_t { match, mismatch, descent };

inline constexpr size_t nowhere = SIZE_MAX;

template <class Traits, class Op, sought Sought, shown What = shown::element>
struct search_fold {
  using predicate = predicate_call<bool, What>;
  using traits = Traits;
  using result = size_t;
  static constexpr size_t none = nowhere;
  static constexpr size_t reach = Sought == sought::descent ? 1 : 0;
  static constexpr fold_kind kind = fold_kind::search;
  static constexpr bool may_stop = true;
  static constexpr bool needs_addresses = !predicate::copies;

  Op op;

  template <class... In>
  THRUST_EXT_HOST_DEVICE static result start(In... /*in*/) {
    return none;
  }
  THRUST_EXT_HOST_DEVICE static bool is_final(result index) { return index != none; }
  THRUST_EXT_HOST_DEVICE static result combine(result a, result b) { return smaller(a, b); }

  template <class... In>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE bool is_sought(size_t offset, In... in) {
    if constexpr (Sought == sought::descent) {
      return predicate::at(op, offset, (in + 1)..., in...);
    } else {
      return predicate::at(op, offset, in...) == (Sought == sought::match);
    }
  }

  template <class Stretch, class First, class... Others>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take(result& index, Stretch part, First first,
                                                            Others... others) {
    // One element a cycle keeps up with the memory here, and the predicate may not suit vectors.
    if constexpr (Stretch::is_contiguous && !Traits::is_cheap && stored_bytes<First> > 4) {
      for (size_t i = 0; i < part.size(); ++i) {
        if (is_sought(i, first, others...)) {
          index = part.begin + i;
          return;
        }
      }
    } else {
      // Without AVX2, only bytes have an unsigned minimum.
      using counter = typename Stretch::template counter<std::conditional_t<Traits::is_cheap, First, byte*>>;
      const counter offset =
          detail::first_offset<counter>(part, [&](size_t at) { return is_sought(at, first, others...); });
      if (offset != static_cast<counter>(-1)) {
        index = detail::smaller(index, part.begin + offset);
      }
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
