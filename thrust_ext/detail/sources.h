// A source gives a transform one argument for each index: `source[i]`. It is a pointer to elements in
// memory, or it computes them.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

#include <iterator>
#include <type_traits>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Assigning an empty class writes nothing, and its byte may belong to another object.
template <class T>
inline constexpr bool is_plain_element =
    std::is_trivially_copyable_v<T> && !std::is_volatile_v<T> && !std::is_array_v<T> && !std::is_empty_v<T>;

struct index_source {
  THRUST_EXT_HOST_DEVICE std::ptrdiff_t operator[](size_t index) const {
    return static_cast<std::ptrdiff_t>(index);
  }
};

template <class Iterator>
struct computed_source {
  using traits = std::iterator_traits<Iterator>;
  Iterator first;

  THRUST_EXT_HOST_DEVICE typename traits::value_type operator[](size_t index) const {
    return *(first + static_cast<typename traits::difference_type>(index));
  }
};

template <class Source>
using argument_t = decltype(std::declval<const Source&>()[size_t{}]);

// How many bytes of memory each element takes: none if it is computed.
template <class Source>
inline constexpr size_t stored_bytes = 0;
template <class T>
inline constexpr size_t stored_bytes<T*> = sizeof(T);

// Room for elements that need no constructor, and that can be moved as dwords.
template <class T, size_t Count>
union element_buffer {
  T elements[Count];
  std::uint32_t dwords[ceil_div(Count * sizeof(T), 4)];

  THRUST_EXT_HOST_DEVICE element_buffer() {}  // NOLINT(modernize-use-equals-default): that may be deleted.
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
