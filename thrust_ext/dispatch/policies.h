// Maps an execution policy to the system that serves it, and wraps one so that it runs stock Thrust.
#pragma once

#include <thrust/detail/execution_policy.h>
#include <thrust_ext/detail/config.h>
#include <cstddef>
#include <type_traits>
#include <utility>

// These are only declared, which keeps the order of includes free.
// clang-format off
THRUST_NAMESPACE_BEGIN
namespace system::detail::sequential { template <class> struct execution_policy; }
namespace system::cpp::detail { template <class> struct execution_policy; }
namespace system::tbb::detail { template <class> struct execution_policy; struct tag; }
namespace system::omp::detail { template <class> struct execution_policy; }
namespace cuda_cub { template <class> struct execution_policy; template <class, class> struct cross_system; }
THRUST_NAMESPACE_END
// clang-format on

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace cuda {
class one_wait;
}

// The system of every policy that is left to stock Thrust.
struct stock_system {
  static constexpr const char* name = "stock";
  static constexpr bool is_cuda = false;
  static constexpr bool is_parallel = false;
  static constexpr bool uses_workers = true;
};

// Stock runs a policy that derives from `Base`, and overloads nothing, as `System` does.
template <class System, template <class> class Base>
struct served_by {
  using system = System;
  template <class Derived>
  using stock_base = Base<Derived>;
};

using left_to_stock = served_by<stock_system, thrust::execution_policy>;

// Each system that the file has loaded specialises this.
template <template <class> class Base>
struct base_system : left_to_stock {};

#define THRUST_EXT_SERVE(system, base) \
  template <>                          \
  struct base_system<base> : served_by<system, base> {}

template <class Policy, template <class> class... Bases>
struct first_base_system : left_to_stock {};
template <class Policy, template <class> class Base, template <class> class... Others>
struct first_base_system<Policy, Base, Others...>
    : std::conditional_t<std::is_base_of_v<Base<Policy>, Policy>, base_system<Base>,
                         first_base_system<Policy, Others...>> {};

// A base comes before those that it derives from. A final policy cannot be probed for its overloads.
template <class Policy>
struct policy_system
    : std::conditional_t<
          std::is_final_v<Policy>, left_to_stock,
          first_base_system<
              Policy, thrust::cuda_cub::execution_policy, thrust::system::tbb::detail::execution_policy,
              thrust::system::omp::detail::execution_policy, thrust::system::cpp::detail::execution_policy,
              thrust::system::detail::sequential::execution_policy>> {};

// Thrust copies between the host and the device with this CUDA policy. cuda/transfers.h sees those copies.
template <class From, class To>
struct policy_system<thrust::cuda_cub::cross_system<From, To>> : left_to_stock {};

template <class Policy>
using system_of = typename policy_system<Policy>::system;

template <class Policy>
inline constexpr bool is_served = !std::is_same_v<system_of<Policy>, stock_system>;

// This holds for a final or a wrapped policy too, which no system serves.
template <class Policy>
inline constexpr bool is_cuda_policy =
    THRUST_EXT_HAS_CUDA && std::is_base_of_v<thrust::cuda_cub::execution_policy<Policy>, Policy>;

// How Thrust's algorithms take a policy, and get its own type back.
template <class Policy>
using policy_base = thrust::detail::execution_policy_base<Policy>;

template <class Policy>
THRUST_EXT_HOST_DEVICE Policy& derived(const policy_base<Policy>& policy) {
  return thrust::detail::derived_cast(thrust::detail::strip_const(policy));
}

// A namespace of its own keeps the rest of `detail` from Thrust's argument-dependent lookup.
namespace wrapped {

template <class Other, class Wrapped, class Policy>
struct yields_to
    : std::bool_constant<
          !system_of<Policy>::is_cuda && std::is_convertible_v<Other, Policy> &&
          !std::is_convertible_v<typename policy_system<Policy>::template stock_base<Wrapped>, Other>> {};

// `Policy` may be a reference.
template <class Policy>
struct stock_policy : policy_system<std::decay_t<Policy>>::template stock_base<stock_policy<Policy>> {
  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE explicit stock_policy(Policy original) : policy(static_cast<Policy&&>(original)) {}

  // Thrust picks the system of a call by asking which of two converts to the other, and never runs the
  // conversion. This one lets the wrapper be paired with every system that the original can be.
  template <class Other,
            std::enable_if_t<yields_to<Other, stock_policy, std::decay_t<Policy>>::value, int> = 0>
  stock_policy(const thrust::execution_policy<Other>& other);  // NOLINT(*-explicit-*)

  Policy policy;
  // Set while stock runs a call whose waits we join into one.
  cuda::one_wait* call = nullptr;
};

}  // namespace wrapped

template <class Policy>
struct policy_system<wrapped::stock_policy<Policy>> : left_to_stock {};

// These leave it to argument-dependent lookup to find Thrust's function, whose header may come after ours.
namespace lookup {

template <class>
void get_temporary_buffer();
void return_temporary_buffer();

THRUST_EXT_NO_EXEC_CHECK
template <class T, class Policy>
THRUST_EXT_HOST_DEVICE auto get_buffer(Policy& policy, std::ptrdiff_t count) {
  return get_temporary_buffer<T>(policy, count);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Pointer>
THRUST_EXT_HOST_DEVICE void return_buffer(Policy& policy, Pointer buffer, std::ptrdiff_t count) {
  return_temporary_buffer(policy, buffer, count);
}

}  // namespace lookup

// Defines `lookup::stock_<name>::run_stock(policy, arguments...)`, and `run_as`, which does not wrap the
// policy.
#define THRUST_EXT_DEFINE_STOCK_CALL(name)                                                                 \
  namespace lookup {                                                                                       \
  void name();                                                                                             \
  struct stock_##name {                                                                                    \
    THRUST_EXT_NO_EXEC_CHECK                                                                               \
    template <class Policy, class... Arguments>                                                            \
    THRUST_EXT_HOST_DEVICE static THRUST_EXT_ALWAYS_INLINE auto run_stock(Policy& policy,                  \
                                                                          const Arguments&... arguments) { \
      wrapped::stock_policy<Policy&> stock(policy);                                                        \
      return name(stock, arguments...);                                                                    \
    }                                                                                                      \
    template <class Policy, class... Arguments>                                                            \
    static auto run_as(Policy&& policy, const Arguments&... arguments) {                                   \
      return name(static_cast<Policy&&>(policy), arguments...);                                            \
    }                                                                                                      \
    template <class Policy, class... Arguments>                                                            \
    static auto stock_result(Policy& policy, const Arguments&... arguments)                                \
        -> decltype(name(policy, arguments...));                                                           \
  };                                                                                                       \
  }

namespace wrapped {

template <class T, class Policy>
THRUST_EXT_HOST_DEVICE auto get_temporary_buffer(stock_policy<Policy>& stock, std::ptrdiff_t count) {
  return lookup::get_buffer<T>(stock.policy, count);
}

template <class Policy, class Pointer>
THRUST_EXT_HOST_DEVICE void return_temporary_buffer(stock_policy<Policy>& stock, Pointer buffer,
                                                    std::ptrdiff_t count) {
  lookup::return_buffer(stock.policy, buffer, count);
}

}  // namespace wrapped

}  // namespace detail
THRUST_EXT_NAMESPACE_END
