// With THRUST_EXT_EXPLAIN, the trace and the report also have the calls that are never ours.
#pragma once

#include <thrust_ext/dispatch/overloads.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

THRUST_EXT_PER_LIBRARY inline const bool is_explained = process::report.covers_every_call = true;

template <class Policy>
std::enable_if_t<!std::is_final_v<Policy>, Policy> policy_to_explain(const policy_base<Policy>&);

template <class Policy>
void policy_to_explain(const passed_on<Policy>&) = delete;

template <class Policy>
void policy_to_explain(const probe::unlisted<Policy>&) = delete;

// A copy between the host and the card is recorded where it is made.
template <class From, class To>
void policy_to_explain(const thrust::cuda_cub::cross_system<From, To>&) = delete;

// Clang goes on substituting after it has met a deleted function, and would recurse.
template <class Policy>
using if_explained = std::enable_if_t<!std::is_void_v<Policy>, passed_on<Policy>>;

// The bytes of a call's first range, if they are quick to count.
template <class First, class Second, class... Others>
size_t first_range_bytes([[maybe_unused]] const First& first, [[maybe_unused]] const Second& second,
                         const Others&... /*others*/) {
  if constexpr (why_unreadable<First> == reason::iterator) {
    return 0;
  } else if constexpr (std::is_integral_v<Second>) {
    return detail::count_from(second) * survey_of<First>.memory.bytes;
  } else {
    return detail::count_from(second - first) * survey_of<First>.memory.bytes;
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END

#ifdef __CUDA_ARCH__
#define THRUST_EXT_WATCH(name, why)
#else
#define THRUST_EXT_WATCH(name, why)                                                           \
  const ::thrust_ext::detail::watch watched(::thrust_ext::detail::system_of<Policy>{}, #name, \
                                            ::thrust_ext::detail::first_range_bytes(arguments...), why)
#endif

// Catches a call that is not ours, where the program makes it or where Thrust dispatches it.
#define THRUST_EXT_CATCH(name, ...)                                                                     \
  THRUST_EXT_NO_EXEC_CHECK                                                                              \
  template <class Given, class... Arguments,                                                            \
            class Policy = decltype(::thrust_ext::detail::policy_to_explain(::std::declval<Given&>())), \
            ::thrust_ext::detail::reason Why = __VA_ARGS__,                                             \
            ::std::enable_if_t<Why != ::thrust_ext::detail::reason::none, int> = 0,                     \
            class = decltype(::thrust_ext::detail::starts_with_range(::std::declval<Arguments>()...)),  \
            class = decltype(name(::std::declval<::thrust_ext::detail::if_explained<Policy>&>(),        \
                                  ::std::declval<Arguments>()...))>                                     \
  THRUST_EXT_HOST_DEVICE auto name(const Given& policy, Arguments&&... arguments) {                     \
    const ::thrust_ext::detail::kept_waits<Policy, ::std::decay_t<Arguments>...> kept;                  \
    THRUST_EXT_WATCH(name, Why);                                                                        \
    return name(                                                                                        \
        static_cast<::thrust_ext::detail::passed_on<Policy>&>(::thrust_ext::detail::derived(policy)),   \
        static_cast<Arguments&&>(arguments)...);                                                        \
  }
#define THRUST_EXT_CATCH_ROUTED(name, ...)                                                         \
  THRUST_EXT_CATCH(name, ::thrust_ext::detail::why_left<::thrust_ext::detail::names::name, Policy, \
                                                        ::std::decay_t<Arguments>...>)
#define THRUST_EXT_CATCH_UNROUTED(name, ...) THRUST_EXT_CATCH(name, ::thrust_ext::detail::reason::algorithm)

THRUST_NAMESPACE_BEGIN
THRUST_EXT_ROUTES(THRUST_EXT_CATCH_ROUTED)
THRUST_EXT_UNROUTED(THRUST_EXT_CATCH_UNROUTED)
THRUST_NAMESPACE_END
