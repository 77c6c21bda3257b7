// Forced into a program, this gives stock Thrust an unbounded pool for its temporary buffers.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/system/cuda/memory_resource.h>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

inline auto& scratch_pool() {
  static mr::disjoint_unsynchronized_pool_resource<system::cuda::memory_resource, mr::new_delete_resource>
      pool;
  return pool;
}

template <class T>
auto get_temporary_buffer(tag& /*policy*/, std::ptrdiff_t count) {
  return ::cuda::std::make_pair(static_cast<T*>(scratch_pool().allocate(count * sizeof(T), 256).get()),
                                count);
}

template <class Pointer>
void return_temporary_buffer(tag& /*policy*/, Pointer buffer, std::ptrdiff_t count) {
  scratch_pool().deallocate(system::cuda::pointer<void>(buffer.get()), count * sizeof(*buffer.get()), 256);
}

}  // namespace cuda_cub
THRUST_NAMESPACE_END
