// Looking at the memory that thrust_ext holds on CUDA.
#pragma once

#include <cuda.h>
#include <testing/support/ranges.h>
#include <thrust/count.h>
#include <thrust/memory.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

namespace held = thrust_ext::detail::cuda;

inline constexpr size_t mib = size_t{1} << 20U;

// Null for memory that came from cudaMalloc.
inline cudaMemPool_t pool_of(const void* address) {
  cudaMemPool_t pool = nullptr;
  const auto query = held::driver_function<int(void*, int, const void*)>("cuPointerGetAttribute");
  return query(static_cast<void*>(&pool), CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, address) == 0 ? pool : nullptr;
}

// The pool that serves a temporary buffer, which is returned at once.
template <class Policy = decltype(thrust::device)>
cudaMemPool_t pool_serving(size_t bytes, const Policy& policy = thrust::device) {
  const auto buffer = thrust::get_temporary_buffer<char>(policy, static_cast<std::ptrdiff_t>(bytes));
  cudaMemPool_t pool = pool_of(buffer.first.get());
  thrust::return_temporary_buffer(policy, buffer.first, buffer.second);
  return pool;
}

// Makes the calls after which a pool and a result page are in use. Returns the pool.
inline cudaMemPool_t earn_held_memory() {
  const device_range<int> one(std::vector<int>{1});
  for (unsigned call = 0; call <= held::results_without_context + held::results_to_earn_page; ++call) {
    static_cast<void>(thrust::reduce(thrust::device, one.first, one.last));
  }
  for (unsigned call = 0; call < held::requests_to_earn_pool; ++call) {
    pool_serving(2 * mib);
  }
  return pool_serving(2 * mib);
}

inline size_t reserved_bytes(cudaMemPool_t pool) {
  std::uint64_t bytes = 0;
  require(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes));
  return bytes;
}

inline bool keeps_byte() {
  return held::per_context<held::kept_byte>::current()->address != nullptr;
}

// A scan, a count and a sum of `count` ones, each of which needs scratch.
template <class Policy>
bool computes_rightly(const Policy& policy, int count = 100'000) {
  const device_range<int> range(std::vector<int>(static_cast<size_t>(count), 1));
  const bool sums = thrust::reduce(policy, range.first, range.last, 0.0) == count;
  thrust::inclusive_scan(policy, range.first, range.last, range.first);
  return sums && thrust::count(policy, range.first, range.last, count) == 1;
}
