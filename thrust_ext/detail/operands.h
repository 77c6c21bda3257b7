// An operand is what an iterator lowers to: a pointer to elements in memory, or an iterator that computes
// them.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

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

// How many bytes of memory each element takes: none if it is computed.
template <class Operand>
inline constexpr size_t stored_bytes = 0;
template <class T>
inline constexpr size_t stored_bytes<T*> = sizeof(T);

template <class... Operands>
inline constexpr size_t total_stored_bytes = (stored_bytes<Operands> + ... + 0);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
