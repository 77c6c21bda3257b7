// Stock waits for its kernels, for a copy of its count or value, and in cudaFree. Here it runs the same
// kernels under a policy that puts off each wait until the value is fetched.
#pragma once

#include <thrust_ext/dispatch/cuda/scratch.h>
#include <thrust_ext/dispatch/routes.h>
#include <thrust_ext/system/host/temporaries.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Name>
inline constexpr bool fetches_value =
    std::is_same_v<Name, names::min_element> || std::is_same_v<Name, names::max_element> ||
    std::is_same_v<Name, names::minmax_element>;

#define THRUST_EXT_FETCHES_COUNT(name, ...) \
  template <>                               \
  THRUST_EXT_PER_LIBRARY inline constexpr bool fetches_value<names::name> = true;
THRUST_EXT_COUNTING_ROUTES(THRUST_EXT_FETCHES_COUNT)
#undef THRUST_EXT_FETCHES_COUNT

template <class Enable, class Name, class Policy, class... Arguments>
inline constexpr bool is_stocks_call = false;
template <class Name, class Policy, class... Arguments>
inline constexpr bool
    is_stocks_call<std::void_t<decltype(detail::starts_with_range(std::declval<Arguments>()...)),
                               decltype(Name::stock_result(std::declval<wrapped::stock_policy<Policy&>&>(),
                                                           std::declval<const Arguments&>()...))>,
                   Name, Policy, Arguments...> = true;

// Why a call that no primitive of ours takes, for the reason `why`, cannot wait once either.
template <class Name, class Policy, class... Arguments>
constexpr reason why_not_one_wait(reason why) {
  if constexpr (!system_of<Policy>::is_cuda || !fetches_value<Name>) {
    return why;
  } else if constexpr (!is_stocks_call<void, Name, Policy, Arguments...>) {
    return why;
  } else {
    return detail::unless(!Name::template is_overloaded<Policy, Arguments...> &&
                              !probe::overloads_synchronize_stream<void, Policy> &&
                              !probe::overloads_synchronize_stream_optional<void, Policy>,
                          reason::overload);
  }
}

namespace lookup {

// The source is const, so this does not find our own overload.
template <class Systems, class T>
void assign_as_stock(Systems& systems, T* to, const T* from) {
  assign_value(systems, to, from);
}

}  // namespace lookup

namespace wrapped {

// Stock's `get_value` finds this by its policy.
template <class Host, class Policy, class T>
void assign_value(thrust::cuda_cub::cross_system<Host, stock_policy<Policy&>>& systems, T* to, T* from) {
  stock_policy<Policy&>& stock = thrust::detail::derived_cast(systems.sys2);
  if (stock.call != nullptr) {
    if constexpr (host::is_storable<T> && sizeof(T) <= cuda::result_page_bytes) {
      cuda::fetch_value(*stock.call, to, from);
      return;
    } else {
      stock.call->wait();
    }
  }
  stock_policy<Policy&> waiting(stock.policy);
  thrust::cuda_cub::cross_system<Host, stock_policy<Policy&>> plain(systems.sys1, waiting);
  lookup::assign_as_stock(plain, to, from);
}

}  // namespace wrapped

}  // namespace detail
THRUST_EXT_NAMESPACE_END
