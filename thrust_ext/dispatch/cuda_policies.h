// Thrust's policies for CUDA.
#pragma once

#include <thrust_ext/dispatch/stock_policy.h>
#include <thrust_ext/dispatch/waits.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

THRUST_EXT_SERVE(cuda::system, thrust::cuda_cub::execution_policy);

namespace wrapped {

// Our own calls of stock follow a `nosync_scope`, and `thrust_ext::stock` does not.
template <class Policy>
inline constexpr bool ignores_scopes = !std::is_reference_v<Policy> && follows_scopes<std::decay_t<Policy>>;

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
  return thrust::cuda_cub::synchronize(stock.policy);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy>
THRUST_EXT_HOST_DEVICE cudaError_t synchronize_stream_optional(stock_policy<Policy>& stock) {
  return ignores_scopes<Policy> ? thrust::cuda_cub::synchronize(stock.policy)
                                : thrust::cuda_cub::synchronize_optional(stock.policy);
}

}  // namespace wrapped

}  // namespace detail
THRUST_EXT_NAMESPACE_END
