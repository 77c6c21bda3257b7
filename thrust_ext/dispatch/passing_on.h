// What an overload needs that only looks at a call, and then passes it on to whoever would have got it.
#pragma once

#include <thrust_ext/detail/config.h>
#include <type_traits>

// clang-format off
THRUST_NAMESPACE_BEGIN
namespace system::detail::generic { struct thrust_ext_lookup; }
THRUST_NAMESPACE_END
// clang-format on

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// It finds every overload that `Policy` does, but ours refuse it. Its second argument leads lookup to
// Thrust's generic algorithms, which may not be declared yet.
template <class Policy, class = thrust::system::detail::generic::thrust_ext_lookup>
struct passed_on : Policy {};

// Each of Thrust's algorithms starts with two iterators, or with one and a count. A library may have a
// function of the same name with other parameters, which must be left alone.
template <class First, class Second, class... Others,
          std::enable_if_t<std::is_same_v<First, Second> || std::is_integral_v<Second>, int> = 0>
auto starts_with_range(First first, Second, const Others&...) -> decltype(++first, static_cast<void>(*first));

}  // namespace detail
THRUST_EXT_NAMESPACE_END
