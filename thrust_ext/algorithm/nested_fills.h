// fill and fill_n of nested iterators.
#pragma once

#include <thrust_ext/algorithm/fills.h>
#include <thrust_ext/algorithm/rewrite.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class Output, class Value, class Size>
using may_fill_nested = std::conjunction<
    need<reason::iterator, in_parallel<Policy>, std::bool_constant<nesting_of<Output> != nesting::none>>,
    need<reason::size, std::is_integral<Size>>,
    need<reason::element, std::bool_constant<!of_type<Value>.has(expression::unknown)>>,
    need<reason::overload, probe::no_user_filler<Policy, Output, Value, Size>>>;

template <class Policy, class Output, class Value>
struct may_rewrite<names::fill, Policy, Output, Output, Value>
    : may_fill_nested<Policy, Output, Value, std::ptrdiff_t> {};
template <class Policy, class Output, class Size, class Value>
struct may_rewrite<names::fill_n, Policy, Output, Size, Value>
    : may_fill_nested<Policy, Output, Value, Size> {};

template <class AsMap, class Output, class Value>
auto rewrite(names::fill* /*name*/, AsMap as_map, Output first, Output last, const Value& value) {
  return as_map(first, between{first, last}, first, constant<Value>{value});
}

template <class AsMap, class Output, class Size, class Value>
auto rewrite(names::fill_n* /*name*/, AsMap as_map, Output first, Size count, const Value& value) {
  return as_map(first, counted{count}, first, constant<Value>{value});
}

THRUST_EXT_IMPLEMENT_BY_REWRITE(fill);
THRUST_EXT_IMPLEMENT_BY_REWRITE(fill_n);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
