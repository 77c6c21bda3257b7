// Thrust's temporary buffers on CUDA come from us, unless the policy has memory of its own.
#pragma once

#include <thrust_ext/dispatch/cuda_policies.h>
#include <thrust_ext/dispatch/user_overloads.h>
#include <thrust_ext/system/cuda/result.h>
#include <thrust_ext/system/cuda/scratch_pool.h>

#include <thrust/detail/pointer.h>

#include <cuda/std/__utility/pair.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
template <class T, class Policy>
decoy_wins get_temporary_buffer(thrust::execution_policy<Policy>&, std::ptrdiff_t);
THRUST_EXT_DECLARE_DECOY(thrust, return_temporary_buffer, A, std::ptrdiff_t);
THRUST_EXT_DECLARE_DECOY(thrust, return_temporary_buffer, A);
THRUST_EXT_DECLARE_DECOYS(malloc, size_t);
THRUST_EXT_DECLARE_DECOYS(free, A);
template <class Policy>
decoy_wins synchronize_stream(thrust::cuda_cub::execution_policy<Policy>&);
THRUST_EXT_DEFINE_PROBE(return_temporary_buffer);
THRUST_EXT_DEFINE_PROBE(malloc);
THRUST_EXT_DEFINE_PROBE(free);
THRUST_EXT_DEFINE_PROBE(synchronize_stream);

template <class Policy, class T, class = void>
struct no_user_get_temporary_buffer : std::true_type {};
template <class Policy, class T>
struct no_user_get_temporary_buffer<
    Policy, T,
    std::enable_if_t<!std::is_same_v<
        decltype(get_temporary_buffer<T>(std::declval<unlisted<Policy>&>(), std::ptrdiff_t{})), decoy_wins>>>
    : std::false_type {};

// Thrust's own overloads count too: those for an allocator, and from CCCL 3.0 on those for `par_nosync`.
template <class Policy, class T>
using no_user_memory = std::conjunction<
    no_user_get_temporary_buffer<Policy, T>, no_user_malloc<void, Policy, size_t>,
    no_user_return_temporary_buffer<void, Policy, thrust::pointer<T, Policy>, std::ptrdiff_t>,
    no_user_return_temporary_buffer<void, Policy, thrust::pointer<T, Policy>>,
    no_user_free<void, Policy, thrust::pointer<T, Policy>>>;
}  // namespace probe
THRUST_EXT_DEFINE_STOCK_CALL(malloc)
THRUST_EXT_DEFINE_STOCK_CALL(free)

template <class Policy, class T>
struct takes_held_scratch<cuda::system, Policy, T>
#ifdef THRUST_CACHING_DEVICE_MALLOC
    : std::false_type {
#else
    : probe::no_user_memory<Policy, T> {
#endif
};

template <class Policy>
struct cuda::has_own_wait : std::negation<probe::no_user_synchronize_stream<void, Policy>> {};

namespace overloads {

THRUST_EXT_NO_EXEC_CHECK
template <class T, class Policy, std::enable_if_t<has_held_scratch<Policy, T>, int> = 0>
THRUST_EXT_HOST_DEVICE ::cuda::std::pair<T*, std::ptrdiff_t> get_temporary_buffer(const Policy& policy,
                                                                                  std::ptrdiff_t count) {
  auto& own = const_cast<Policy&>(policy);
  const size_t bytes = sizeof(T) * static_cast<size_t>(count);
  const auto stock_malloc = [&]() -> void* { return lookup::stock_malloc(own, bytes); };
  void* const address = THRUST_EXT_ON_HOST ? cuda::allocate_scratch(bytes, stock_malloc) : stock_malloc();
  return {static_cast<T*>(address), address == nullptr ? 0 : count};
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Pointer,
          std::enable_if_t<has_held_scratch<Policy, pointee_t<Pointer>>, int> = 0>
THRUST_EXT_HOST_DEVICE void return_temporary_buffer(const Policy& policy, Pointer buffer,
                                                    std::ptrdiff_t /*count*/) {
  auto& own = const_cast<Policy&>(policy);
  if (!THRUST_EXT_ON_HOST || !cuda::return_to_pool(thrust::raw_pointer_cast(buffer))) {
    lookup::stock_free(own, buffer);
  }
}

}  // namespace overloads
}  // namespace detail
THRUST_EXT_NAMESPACE_END
