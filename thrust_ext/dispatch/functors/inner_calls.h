// Tells the calls that stock makes in the course of another algorithm from the program's own.
//
// Such a call has an argument that only Thrust would pass: one of its inner functors, or on the host a
// temporary array.
#pragma once

#include <thrust_ext/dispatch/iterators/lowering.h>

// clang-format off
THRUST_NAMESPACE_BEGIN
template <typename, typename, typename, typename> class pointer;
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

// A vector's iterator is of this template too, but its pointer has references of its own.
template <class T>
inline constexpr bool is_in_temporary_array = false;
template <class T, class System>
inline constexpr bool is_in_temporary_array<
    thrust::detail::normal_iterator<thrust::pointer<T, System, thrust::use_default, thrust::use_default>>> =
    true;

// Libraries such as CUSP keep their vectors in temporary arrays too. Stock's CUDA algorithms call each other
// directly, so there such a call is the program's.
template <class System, class... Arguments>
inline constexpr bool is_inner_call =
    ((is_inner_functor<Arguments> || (!System::is_cuda && is_in_temporary_array<Arguments>)) || ...);

}  // namespace probe

}  // namespace detail
THRUST_EXT_NAMESPACE_END
