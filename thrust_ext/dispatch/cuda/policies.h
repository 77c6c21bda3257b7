// Thrust's policies for CUDA, and the hook by which Thrust asks whether a call must wait.
#pragma once

#include <thrust_ext/dispatch/policies.h>
#include <thrust_ext/system/cuda/memory/result.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy>
constexpr bool find_follows_scopes() {
  if constexpr (system_of<Policy>::is_cuda) {
    return !has_own_wait<Policy>;
  } else {
    return false;
  }
}

template <class Policy>
inline constexpr bool follows_scopes = detail::find_follows_scopes<Policy>();

inline bool is_default_stream(cudaStream_t stream) {
  return stream == nullptr || stream == thrust::cuda_cub::default_stream();
}

// Whether a scope spares this call its wait. If so, the scope will wait in its place.
template <class Policy>
bool defers_wait([[maybe_unused]] Policy& policy) {
  if constexpr (follows_scopes<Policy>) {
    return detail::is_default_stream(cuda::stream_of(policy)) && detail::skips_wait();
  } else {
    return false;
  }
}

// Whether we may wait in the middle of a long call. A scope only spares waits that nothing needs, unless its
// calls are being captured.
template <class Policy>
bool may_wait(Policy& policy) {
  return follows_scopes<Policy> &&
         !(detail::defers_wait(policy) && cuda::is_captured(cuda::lending::in_stream_order));
}

// Waits ahead of stock, to learn for the report whether a scope would pay. Stock's wait repeats any error.
inline void time_wait(cudaStream_t stream) {
  const process::tally start = process::nanoseconds_now();
  static_cast<void>(cuda::succeeded(cudaStreamSynchronize(stream)));
  process::count_wait(start, process::nanoseconds_now());
}

template <class Policy>
bool must_wait(Policy& policy) {
  if (detail::defers_wait(policy)) {
    return false;
  }
  if ((process::switches & process::reports) != 0 && detail::is_default_stream(cuda::stream_of(policy))) {
    detail::time_wait(cuda::stream_of(policy));
  }
  return true;
}

namespace overloads {

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, std::enable_if_t<follows_scopes<Policy>, int> = 0>
THRUST_EXT_HOST_DEVICE bool must_perform_optional_stream_synchronization(
    [[maybe_unused]] const Policy& policy) {
  return !THRUST_EXT_ON_HOST || detail::must_wait(const_cast<Policy&>(policy));
}

}  // namespace overloads

THRUST_EXT_SERVE(cuda::system, thrust::cuda_cub::execution_policy);

namespace wrapped {

// Our own calls of stock follow a `nosync_scope`, and `thrust_ext::stock` does not.
template <class Policy>
inline constexpr bool ignores_scopes = !std::is_reference_v<Policy> && follows_scopes<std::decay_t<Policy>>;

THRUST_EXT_NO_EXEC_CHECK
template <class Policy>
THRUST_EXT_HOST_DEVICE bool puts_off_wait([[maybe_unused]] stock_policy<Policy>& stock) {
#ifndef __CUDA_ARCH__
  if (stock.call != nullptr) {
    stock.call->defer();
    return true;
  }
#endif
  return false;
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy>
THRUST_EXT_HOST_DEVICE cudaStream_t get_stream(stock_policy<Policy>& stock) {
  return thrust::cuda_cub::stream(stock.policy);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy>
THRUST_EXT_HOST_DEVICE bool must_perform_optional_stream_synchronization(stock_policy<Policy>& stock) {
  return ignores_scopes<Policy> || thrust::cuda_cub::must_perform_optional_synchronization(stock.policy);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy>
THRUST_EXT_HOST_DEVICE cudaError_t synchronize_stream(stock_policy<Policy>& stock) {
  return wrapped::puts_off_wait(stock) ? cudaSuccess : thrust::cuda_cub::synchronize(stock.policy);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy>
THRUST_EXT_HOST_DEVICE cudaError_t synchronize_stream_optional(stock_policy<Policy>& stock) {
  return wrapped::puts_off_wait(stock) ? cudaSuccess
         : ignores_scopes<Policy>      ? thrust::cuda_cub::synchronize(stock.policy)
                                       : thrust::cuda_cub::synchronize_optional(stock.policy);
}

}  // namespace wrapped

}  // namespace detail
THRUST_EXT_NAMESPACE_END
