// What a sort or a merge moves: rows of a key and perhaps a value.
#pragma once

#include <thrust_ext/detail/operands.h>
#include <thrust_ext/system/host/temporaries.h>
#include <cstring>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// A sort leaves ranges this short to insertion.
inline constexpr size_t max_radix_insertion = 48;
inline constexpr size_t max_merge_insertion = 8;
inline constexpr size_t min_shared_radix_elements = 16 * kib;
inline constexpr size_t min_shared_merge_elements = 8 * kib;
inline constexpr size_t min_sort_block_elements = 2 * kib;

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
  host::transfer<Moves>(from.key(row), to.key(place));
  host::transfer<Moves>(detail::advanced(from.values, row), detail::advanced(to.values, place));
}

template <bool Moves, class From, class To>
THRUST_EXT_FLAT_CODE void put_column(From from, size_t count, To to) {
  using T = std::remove_pointer_t<To>;
  if constexpr (std::is_trivially_copyable_v<T> &&
                (std::is_same_v<From, T*> || std::is_same_v<From, const T*>)) {
    std::memcpy(static_cast<void*>(to), from, count * sizeof(T));
  } else {
    for (size_t i = 0; i != count; ++i) {
      host::transfer<Moves>(detail::advanced(from, i), detail::advanced(to, i));
    }
  }
}

template <bool Moves, class From, class To>
THRUST_EXT_ALWAYS_INLINE void put_rows(const From& from, size_t count, const To& to) {
  if (From::is_plain && count <= max_merge_insertion) {
    for (size_t row = 0; row != count; ++row) {
      host::put_row<Moves>(from, row, to, row);
    }
    return;
  }
  host::put_column<Moves>(from.keys, count, to.keys);
  if constexpr (From::has_values) {
    host::put_column<Moves>(from.values, count, to.values);
  }
}

// Sorts the rows as it moves them to another table.
template <class From, class To, class Less>
THRUST_EXT_FLAT_CODE void insert_rows(From from, size_t count, To to, Less& less) {
  for (size_t row = 0; row != count; ++row) {
    size_t place = row;
    for (; place != 0 && static_cast<bool>(detail::call(less, *from.key(row), *to.key(place - 1))); --place) {
      host::put_row<true>(to, place - 1, to, place);
    }
    host::put_row<true>(from, row, to, place);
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
    from(source, [&](auto one, auto two) { host::put_rows<true>(one, count, two); });
  }

  // Sorts a few rows by insertion.
  template <class Less>
  void insert(side source, size_t count, side target, Less& less) const {
    if (source == target) {
      move(source, count);
    }
    from(other(target), [&](auto one, auto two) { host::insert_rows(one, count, two, less); });
  }
};

// Both columns share one allocation, which the C library is likelier to keep for the next call.
template <class Key, class Value, class Policy, bool IsStorable = is_storable<Key> && is_storable<Value>>
class sort_buffer {
 public:
  template <class Keys, class Values>
  sort_buffer(Policy& policy, const Keys& /*keys*/, const Values& /*values*/,
              size_t count)  // NOLINT(*-member-init)
      : values_offset_(round_up(count * sizeof(Key), alignof(Value))),
        elsewhere_(policy, units_for(values_offset_ + (has_values ? count * sizeof(Value) : 0))) {}

  auto rows() {
    byte* const first = elsewhere_.data() != nullptr ? elsewhere_.data()->bytes : &stack_[0];
    if constexpr (has_values) {
      return table{reinterpret_cast<Key*>(first), reinterpret_cast<Value*>(first + values_offset_)};
    } else {
      return table{reinterpret_cast<Key*>(first), no_values{}};
    }
  }

 private:
  static constexpr bool has_values = !std::is_same_v<Value, no_values>;
  static constexpr size_t alignment = larger(alignof(Key), alignof(Value));

  struct unit {
    alignas(alignment) byte bytes[alignment];
  };

  static size_t units_for(size_t bytes) {
    return bytes <= max_stack_buffer_bytes ? 0 : ceil_div(bytes, alignment);
  }

  alignas(alignment) byte stack_[max_stack_buffer_bytes];
  size_t values_offset_;
  temporary<unit, Policy> elsewhere_;
};

// Elements with constructors start as copies, as they do on stock.
template <class T, class Policy>
class copied_array {
 public:
  template <class Iterator>
  copied_array(Policy& policy, const Iterator& first, size_t count)
      : copies_(policy, first, first + static_cast<std::ptrdiff_t>(count)) {}

  T* data() { return copies_.data().get(); }

 private:
  thrust::detail::temporary_array<T, Policy> copies_;
};

template <class Policy>
class copied_array<no_values, Policy> {
 public:
  copied_array(Policy& /*policy*/, no_values /*first*/, size_t /*count*/) {}

  static no_values data() { return {}; }
};

template <class Key, class Value, class Policy>
class sort_buffer<Key, Value, Policy, false> {
 public:
  template <class Keys, class Values>
  sort_buffer(Policy& policy, const Keys& keys, const Values& values, size_t count)
      : keys_(policy, keys, count), values_(policy, values, count) {}

  auto rows() { return table{keys_.data(), values_.data()}; }

 private:
  copied_array<Key, Policy> keys_;
  copied_array<Value, Policy> values_;
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
