// An operand is what an iterator lowers to: a pointer to elements in memory, an iterator that computes
// them, or a nested iterator, which is built on others.
#pragma once

#include <thrust_ext/detail/arithmetic.h>
#include <thrust_ext/detail/assign.h>
#include <type_traits>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Assigning an empty class writes nothing, and its byte may belong to another object.
template <class T>
inline constexpr bool is_plain_element =
    std::is_trivially_copyable_v<T> && !std::is_volatile_v<T> && !std::is_array_v<T> && !std::is_empty_v<T>;

template <class T>
struct with_member_after : T {
  byte member;
};

// Whether a lone T may hold another object's members in the padding at its end. In an array it cannot.
template <class T>
constexpr bool may_share_padding() {
  if constexpr (!std::is_class_v<T> || std::has_unique_object_representations_v<T>) {
    return false;
  } else if constexpr (std::is_final_v<T>) {
    return true;
  } else {
    return sizeof(with_member_after<T>) == sizeof(T);
  }
}

// The index of each element. `Mask` tells the compiler which bits it may have.
template <class Index, Index Mask>
struct basic_index_operand {
  using difference_type = Index;
  Index index;

  THRUST_EXT_HOST_DEVICE std::ptrdiff_t operator*() const { return index & Mask; }
  THRUST_EXT_HOST_DEVICE void operator++() { ++index; }
  THRUST_EXT_HOST_DEVICE basic_index_operand operator+(Index count) const { return {index + count}; }
};

using index_operand = basic_index_operand<std::ptrdiff_t, -1>;
using narrow_index_operand = basic_index_operand<std::int32_t, INT32_MAX>;

// Vectors are slow to compute with 64-bit integers. For such an output, the index is narrowed to 31 bits.
template <class T, class Operand>
inline constexpr bool narrows_index =
    std::is_same_v<Operand, index_operand> && (std::is_floating_point_v<T> || sizeof(T) < 8);

template <class Operand>
using argument_t = decltype(*std::declval<Operand&>());

THRUST_EXT_NO_EXEC_CHECK
template <class Operand>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Operand advanced(const Operand& operand, size_t count) {
  if constexpr (std::is_pointer_v<Operand>) {
    return operand + count;
  } else {
    return operand + static_cast<typename Operand::difference_type>(count);
  }
}

enum class direction : std::int8_t { backward = -1, forward = 1 };

// Elements that lie side by side, and that an operand steps through from `first`.
template <class T, direction Way>
struct run {
  using element = T;
  static constexpr direction way = Way;

  T* first;

  THRUST_EXT_HOST_DEVICE T* at(size_t index) const {
    return Way == direction::forward ? first + index : first - index;
  }
  // The lowest address of the first `count` elements, of which there is at least one.
  THRUST_EXT_HOST_DEVICE T* lowest(size_t count) const {
    return Way == direction::forward ? first : at(count - 1);
  }
};

// The memory behind each element of an operand. Adding two gives that of both.
struct footprint {
  size_t runs = 0;
  size_t bytes = 0;
  size_t widest_bytes = 0;

  THRUST_EXT_HOST_DEVICE constexpr footprint operator+(footprint other) const {
    return {runs + other.runs, bytes + other.bytes, larger(widest_bytes, other.widest_bytes)};
  }
};

// A nested operand has `memory`, which is a footprint, and `for_each_run`.
template <class Operand, class = void>
inline constexpr bool is_nested = false;
template <class Operand>
inline constexpr bool is_nested<Operand, std::void_t<decltype(Operand::memory)>> = true;

template <class Operand, class = void>
inline constexpr footprint footprint_of{};
template <class T>
inline constexpr footprint footprint_of<T*>{1, sizeof(T), sizeof(T)};
template <class Operand>
inline constexpr footprint footprint_of<Operand, std::enable_if_t<is_nested<Operand>>> = Operand::memory;

template <class... Operands>
inline constexpr footprint total_footprint = (footprint_of<Operands> + ... + footprint{});

template <class Operand>
inline constexpr size_t stored_bytes = footprint_of<Operand>.bytes;
template <class... Operands>
inline constexpr size_t total_stored_bytes = (stored_bytes<Operands> + ... + 0);
template <class... Operands>
inline constexpr size_t widest_stored_bytes = total_footprint<Operands...>.widest_bytes;

// The operand must not be at its end.
THRUST_EXT_NO_EXEC_CHECK
template <class Operand, class Visit>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void for_each_run([[maybe_unused]] const Operand& operand,
                                                                  [[maybe_unused]] Visit visit) {
  if constexpr (std::is_pointer_v<Operand>) {
    visit(run<std::remove_pointer_t<Operand>, direction::forward>{operand});
  } else if constexpr (is_nested<Operand>) {
    operand.for_each_run(visit);
  }
}

template <class Operand>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE auto unconverted(const Operand& operand) {
  if constexpr (is_nested<Operand>) {
    return operand.unconverted();
  } else {
    return operand;
  }
}

template <class A, class B>
THRUST_EXT_ALWAYS_INLINE bool runs_overlap(A a, size_t a_count, B b, size_t b_count) {
  return detail::address_of(a.lowest(a_count)) < detail::address_of(b.lowest(b_count) + b_count) &&
         detail::address_of(b.lowest(b_count)) < detail::address_of(a.lowest(a_count) + a_count);
}

// Whether the first elements of a run of each share a byte. Neither count is 0.
template <class A, class B>
THRUST_EXT_ALWAYS_INLINE bool overlap(const A& a, size_t a_count, const B& b, size_t b_count) {
  bool found = false;
  detail::for_each_run(a, [&](auto one) {
    detail::for_each_run(b, [&](auto other) { found |= detail::runs_overlap(one, a_count, other, b_count); });
  });
  return found;
}

template <class A, class B>
THRUST_EXT_ALWAYS_INLINE bool overlap(const A& a, const B& b, size_t count) {
  return detail::overlap(a, count, b, count);
}

// The same, but for elements at different indices alone. An algorithm may work in place.
template <class A, class B>
bool overlap_out_of_step(const A& a, const B& b, size_t count) {
  bool found = false;
  detail::for_each_run(a, [&](auto one) {
    detail::for_each_run(b, [&](auto other) {
      const bool is_in_step = detail::address_of(one.first) == detail::address_of(other.first) &&
                              sizeof(*one.first) == sizeof(*other.first) && one.way == other.way;
      found |= !is_in_step && detail::runs_overlap(one, count, other, count);
    });
  });
  return found;
}

// The functor is called for its effects.
struct no_output {
  using difference_type = std::ptrdiff_t;

  THRUST_EXT_HOST_DEVICE no_output operator+(difference_type /*count*/) const { return {}; }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
