// Our overloads of Thrust's algorithms, which Thrust finds by argument-dependent lookup.
#pragma once

#include <thrust/detail/allocator_aware_execution_policy.h>
#include <thrust_ext/dispatch/call.h>
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/dispatch/cuda/transfers.h>
#endif

// clang-format off
THRUST_NAMESPACE_BEGIN
namespace system::detail::generic { struct thrust_ext_lookup; }
THRUST_NAMESPACE_END
// clang-format on

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// For an overload that only looks at a call, and then passes it on to whoever would have got it.
// It finds every overload that `Policy` does, but ours refuse it. Its second argument leads lookup to
// Thrust's generic algorithms, which may not be declared yet.
template <class Policy, class = thrust::system::detail::generic::thrust_ext_lookup>
struct passed_on : Policy {};

// The host can read a universal or a pinned vector at any time, so a call on one waits even within a
// `nosync_scope`. Unlike a device's, the pointer of such a vector has plain references.
template <class T>
inline constexpr bool reaches_host_memory = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool reaches_host_memory<Template<Parts...>> = (reaches_host_memory<Parts> || ...);
template <class T, class System, class Reference, class Derived>
inline constexpr bool reaches_host_memory<thrust::pointer<T, System, Reference, Derived>> =
    std::is_reference_v<Reference>;

template <class Policy, class... Arguments>
inline constexpr bool keeps_waits = system_of<Policy>::is_cuda && (reaches_host_memory<Arguments> || ...);

struct no_pause {
  THRUST_EXT_HOST_DEVICE no_pause() {}  // NOLINT(*-use-equals-default): or it would be called unused.
};

#if THRUST_EXT_HAS_CUDA
template <class Policy, class... Arguments>
using kept_waits = std::conditional_t<keeps_waits<Policy, Arguments...>, paused_scopes, no_pause>;
#else
template <class Policy, class... Arguments>
using kept_waits = no_pause;
#endif

// Stock's overloads for TBB's tag would beat ours, and a wrapped policy would never reach them.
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

namespace tag_overloads {

#define THRUST_EXT_TAG_ROW(result, name, types, parameters, arguments)                          \
  THRUST_EXT_TAG_OVERLOADS(result, name, types, parameters, {                                   \
    return detail::run_with_tag<names::name>(policy, first, last, THRUST_EXT_UNPACK arguments); \
  })
THRUST_EXT_TAG_FORMS(THRUST_EXT_TAG_ROW)
#undef THRUST_EXT_TAG_ROW

}  // namespace tag_overloads

namespace wrapped {

#define THRUST_EXT_MEND_WRAPPED(name, least_arguments)                                                       \
  template <class Policy, class... Arguments,                                                                \
            std::enable_if_t<sizeof...(Arguments) >= (least_arguments) &&                                    \
                                 mends_stock<void, algorithm<names::name, system_of<Policy>>, Arguments...>, \
                             int> = 0>                                                                       \
  auto name(stock_policy<Policy&>& stock, const Arguments&... arguments) {                                   \
    return wrapped::run_mended<names::name>(stock, arguments...);                                            \
  }
THRUST_EXT_MEND_WRAPPED(inclusive_scan, 4)
THRUST_EXT_MEND_WRAPPED(exclusive_scan, 5)
#undef THRUST_EXT_MEND_WRAPPED

}  // namespace wrapped

namespace overloads {

// Our overload of an algorithm. It beats stock's, which takes a base of the policy. It is const and variadic,
// so it loses to any overload that the program has for the policy's own type. A call from a kernel goes to
// stock.
#define THRUST_EXT_OVERLOAD_ROW(name, ...)                                                          \
  THRUST_EXT_NO_EXEC_CHECK                                                                          \
  template <class Policy, class... Arguments,                                                       \
            std::enable_if_t<why_left<names::name, Policy, Arguments...> == reason::none, int> = 0> \
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE auto name(const Policy& policy,                   \
                                                            const Arguments&... arguments) {        \
    if constexpr (THRUST_EXT_HAS_DEVICE_CODE) {                                                     \
      if (!THRUST_EXT_ON_HOST) {                                                                    \
        return names::name::run_stock(const_cast<Policy&>(policy), arguments...);                   \
      }                                                                                             \
    }                                                                                               \
    const kept_waits<Policy, Arguments...> kept;                                                    \
    return detail::run_call<names::name>(const_cast<Policy&>(policy), arguments...);                \
  }

THRUST_EXT_ROUTES(THRUST_EXT_OVERLOAD_ROW)

// A call that is not ours must keep its waits too, so this passes it on. With THRUST_EXT_EXPLAIN, the
// overloads of explain.h do that.
#if THRUST_EXT_HAS_CUDA && !defined(THRUST_EXT_EXPLAIN)
#define THRUST_EXT_KEEP_WAITS(name, ...)                                                                    \
  THRUST_EXT_NO_EXEC_CHECK                                                                                  \
  template <class Policy, class... Arguments, std::enable_if_t<keeps_waits<Policy, Arguments...>, int> = 0, \
            class = decltype(detail::starts_with_range(std::declval<Arguments>()...)),                      \
            std::enable_if_t<(__VA_ARGS__), int> = 0>                                                       \
  THRUST_EXT_HOST_DEVICE auto name(const Policy& policy, const Arguments&... arguments)                     \
      -> decltype(name(std::declval<passed_on<Policy>&>(), arguments...)) {                                 \
    const kept_waits<Policy, Arguments...> kept;                                                            \
    return name(static_cast<passed_on<Policy>&>(const_cast<Policy&>(policy)), arguments...);                \
  }
#define THRUST_EXT_KEEP_ROUTED_WAITS(name, ...) \
  THRUST_EXT_KEEP_WAITS(name, why_left<names::name, Policy, Arguments...> != reason::none)
#define THRUST_EXT_KEEP_UNROUTED_WAITS(name, ...) THRUST_EXT_KEEP_WAITS(name, sizeof(Policy) != 0)

THRUST_EXT_ROUTES(THRUST_EXT_KEEP_ROUTED_WAITS)
THRUST_EXT_UNROUTED(THRUST_EXT_KEEP_UNROUTED_WAITS)
#endif

// A policy that opts in. `Base` is declared in this namespace too, so lookup finds our overloads even for
// `policy(allocator)`.
template <template <class> class Base>
struct policy : Base<policy<Base>>, thrust::detail::allocator_aware_execution_policy<Base> {};

}  // namespace overloads
}  // namespace detail
THRUST_EXT_NAMESPACE_END

#ifdef THRUST_EXT_EXPLAIN
#include <thrust_ext/dispatch/explain.h>
#endif
