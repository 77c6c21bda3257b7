// Calls on TBB that name no policy. Stock has parallel scans and a parallel `copy_if` for these alone, in
// overloads that ours would lose to, and that a wrapped policy would never reach.
#pragma once

#include <thrust_ext/dispatch/call.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy>
using if_tbb_tag = std::enable_if_t<std::is_same_v<plain_t<Policy>, thrust::system::tbb::detail::tag>, int>;

namespace wrapped {

#define THRUST_EXT_UNWRAP_TAG(result, name, types, parameters, arguments)                     \
  template <class Policy, class A, THRUST_EXT_UNPACK types, if_tbb_tag<Policy> = 0>           \
  auto name(stock_policy<Policy>& /*stock*/, A first, A last, THRUST_EXT_UNPACK parameters) { \
    return names::name::run_as(plain_t<Policy>(), first, last, THRUST_EXT_UNPACK arguments);  \
  }
THRUST_EXT_TAG_FORMS(THRUST_EXT_UNWRAP_TAG)
#undef THRUST_EXT_UNWRAP_TAG

}  // namespace wrapped

template <class Name, class Tag, class... Arguments>
auto run_with_tag(Tag& tag, const Arguments&... arguments) {
  if constexpr (why_left<Name, Tag, Arguments...> == reason::none) {
    return detail::run_call<Name>(tag, arguments...);
  } else {
    return Name::run_as(Tag(), arguments...);
  }
}

namespace tag_overloads {

#define THRUST_EXT_TAG_ROW(result, name, types, parameters, arguments)                          \
  THRUST_EXT_TAG_OVERLOADS(result, name, types, parameters, {                                   \
    return detail::run_with_tag<names::name>(policy, first, last, THRUST_EXT_UNPACK arguments); \
  })
THRUST_EXT_TAG_FORMS(THRUST_EXT_TAG_ROW)
#undef THRUST_EXT_TAG_ROW

}  // namespace tag_overloads

}  // namespace detail
THRUST_EXT_NAMESPACE_END
