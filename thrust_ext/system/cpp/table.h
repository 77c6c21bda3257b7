// What a sort, a merge or a set operation moves: rows of a key and perhaps a value.
#pragma once

#include <thrust_ext/detail/assign.h>
#include <thrust_ext/detail/operands.h>
#include <thrust_ext/system/cpp/temporaries.h>
#include <thrust_ext/system/cpp/vector_code.h>
#include <cstring>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

// The values of a call that has only keys.
struct no_values {
  using difference_type = size_t;
  THRUST_EXT_HOST_DEVICE no_values operator+(size_t /*count*/) const { return {}; }
};

// nvcc also compiles a sequential sort that only kernels call, whose elements may be assignable only there.
THRUST_EXT_NO_EXEC_CHECK
template <bool Moves, class From, class To>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void transfer(From from, To to) {
  if constexpr (Moves && std::is_pointer_v<From>) {
    detail::assign(*to, static_cast<std::remove_pointer_t<From>&&>(*from));
  } else if constexpr (!std::is_same_v<From, no_values>) {
    detail::assign(*to, *from);
  }
}

template <class Keys, class Values>
struct table {
  static constexpr bool has_values = !std::is_same_v<Values, no_values>;
  // Copying a row is cheap and cannot fail, and the row can be chosen without a branch.
  static constexpr bool is_plain =
      std::is_pointer_v<Keys> && is_storable<std::remove_const_t<std::remove_pointer_t<Keys>>> &&
      (!has_values ||
       (std::is_pointer_v<Values> && is_storable<std::remove_const_t<std::remove_pointer_t<Values>>>));

  Keys keys;
  Values values;

  THRUST_EXT_ALWAYS_INLINE table operator+(size_t count) const {
    return {detail::advanced(keys, count), detail::advanced(values, count)};
  }

  // The result may be dereferenced, within the same expression.
  THRUST_EXT_ALWAYS_INLINE Keys key(size_t row) const { return detail::advanced(keys, row); }
};

template <class Keys, class Values>
table(Keys, Values) -> table<Keys, Values>;

// A sort moves its rows, and the other algorithms copy theirs.
template <bool Moves, class From, class To>
THRUST_EXT_ALWAYS_INLINE void put_row(const From& from, size_t row, const To& to, size_t place) {
  cpp::transfer<Moves>(from.key(row), to.key(place));
  cpp::transfer<Moves>(detail::advanced(from.values, row), detail::advanced(to.values, place));
}

template <bool Moves, class From, class To>
THRUST_EXT_FLAT_CODE void put_column(From from, size_t count, To to) {
  using T = std::remove_pointer_t<To>;
  if constexpr (std::is_trivially_copyable_v<T> &&
                (std::is_same_v<From, T*> || std::is_same_v<From, const T*>)) {
    std::memcpy(static_cast<void*>(to), from, count * sizeof(T));
  } else {
    for (size_t i = 0; i != count; ++i) {
      cpp::transfer<Moves>(detail::advanced(from, i), detail::advanced(to, i));
    }
  }
}

template <bool Moves, class From, class To>
THRUST_EXT_ALWAYS_INLINE void put_rows(const From& from, size_t count, const To& to) {
  if (From::is_plain && count <= max_merge_insertion) {
    for (size_t row = 0; row != count; ++row) {
      cpp::put_row<Moves>(from, row, to, row);
    }
    return;
  }
  cpp::put_column<Moves>(from.keys, count, to.keys);
  if constexpr (From::has_values) {
    cpp::put_column<Moves>(from.values, count, to.values);
  }
}

// Sorts the rows as it moves them to another table.
template <class From, class To, class Less>
THRUST_EXT_FLAT_CODE void insert_rows(From from, size_t count, To to, Less& less) {
  for (size_t row = 0; row != count; ++row) {
    size_t place = row;
    for (; place != 0 && static_cast<bool>(detail::call(less, *from.key(row), *to.key(place - 1))); --place) {
      cpp::put_row<true>(to, place - 1, to, place);
    }
    cpp::put_row<true>(from, row, to, place);
  }
}

// A sort's passes go back and forth between the range and a buffer of the same length.
enum class side : bool { range, buffer };

constexpr side other(side one) {
  return one == side::range ? side::buffer : side::range;
}

template <class Range, class Buffer>
struct sides {
  Range range;
  Buffer buffer;

  sides operator+(size_t count) const { return {range + count, buffer + count}; }

  // Calls `pass(from, to)`. If both sides have one type, the pass is compiled once.
  template <class Pass>
  THRUST_EXT_ALWAYS_INLINE auto from(side source, const Pass& pass) const {
    if constexpr (std::is_same_v<Range, Buffer>) {
      return pass(source == side::range ? range : buffer, source == side::range ? buffer : range);
    } else {
      return source == side::range ? pass(range, buffer) : pass(buffer, range);
    }
  }

  void move(side source, size_t count) const {
    from(source, [&](auto one, auto two) { cpp::put_rows<true>(one, count, two); });
  }

  // Sorts a few rows by insertion.
  template <class Less>
  void insert(side source, size_t count, side target, Less& less) const {
    if (source == target) {
      move(source, count);
    }
    from(other(target), [&](auto one, auto two) { cpp::insert_rows(one, count, two, less); });
  }
};

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
