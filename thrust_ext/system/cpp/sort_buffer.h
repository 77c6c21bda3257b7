// The buffer of a sort: a table with as many rows as the range.
#pragma once

#include <thrust_ext/system/cpp/table.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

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

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
