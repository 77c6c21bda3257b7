// Turns the iterators of a sort, a merge or a set operation into a table.
#pragma once

#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/system/cpp/table.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

using cpp::no_values;

// The range must not be empty.
template <class Keys, class Values>
auto table_of(const Keys& keys, [[maybe_unused]] const Values& values) {
  if constexpr (std::is_same_v<Values, no_values>) {
    return cpp::table{detail::operand_of(keys), values};
  } else {
    return cpp::table{detail::operand_of(keys), detail::operand_of(values)};
  }
}

// Stands in for the values where only their type matters. A call without values has none to object to.
template <class Values>
using values_or_bytes = std::conditional_t<std::is_same_v<Values, no_values>, byte*, Values>;

template <class Keys>
using less_keys = stock_operators::less<value_t<Keys>>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
