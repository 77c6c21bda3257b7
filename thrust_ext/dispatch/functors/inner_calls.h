// Tells the calls that stock makes in the course of another algorithm from the program's own.
//
// Such a call has one of Thrust's inner functors among its arguments. A temporary array is no sign of one,
// because libraries such as CUSP keep their vectors in those too.
#pragma once

#include <thrust_ext/dispatch/iterators/lowering.h>

// clang-format off
THRUST_NAMESPACE_BEGIN
namespace detail { template <typename> class normal_iterator; }
namespace detail { void thrust_ext_is_inner(const volatile void*); }
namespace system::detail::generic { using THRUST_NS_QUALIFIER::detail::thrust_ext_is_inner; }
namespace system::detail::generic::detail { using THRUST_NS_QUALIFIER::detail::thrust_ext_is_inner; }
THRUST_NAMESPACE_END
// clang-format on

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {

// Lookup would also search the namespaces of a template's arguments, so this leaves them out.
template <template <class...> class>
struct bare_template;

template <class T>
struct without_arguments {
  using type = T;
};

template <template <class...> class Template, class... Arguments>
struct without_arguments<Template<Arguments...>> {
  using type = bare_template<Template>;
};

template <class T, class = void>
inline constexpr bool is_in_inner_namespace = false;

template <class T>
inline constexpr bool is_in_inner_namespace<T, decltype(thrust_ext_is_inner(std::declval<T*>()))> = true;

template <class T>
inline constexpr bool is_inner_functor = is_in_inner_namespace<typename without_arguments<T>::type>;
template <class Pointer>
inline constexpr bool is_inner_functor<thrust::detail::normal_iterator<Pointer>> = false;

template <class... Arguments>
inline constexpr bool is_inner_call = (is_inner_functor<Arguments> || ...);

}  // namespace probe

}  // namespace detail
THRUST_EXT_NAMESPACE_END
