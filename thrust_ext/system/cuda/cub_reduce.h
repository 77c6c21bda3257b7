// Reductions whose order matters. CUB gets the very arguments that stock gives it, so every bit is stock's.
#pragma once

#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cuda/result.h>

#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/system/cuda/detail/dispatch.h>
#include <thrust/zip_function.h>

#include <cub/device/device_reduce.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// `call(scratch, scratch_bytes, out, count, stream)` is one of CUB's, which only sizes a null scratch.
template <class T, class Input, class Policy, class Count, class Call>
T reduce_with_cub(const char* algorithm, Policy& policy, Count count, const Call& call) {
  const cudaStream_t stream = cuda::stream_of(policy);  // NOLINT(misc-misplaced-const)
  size_t scratch_bytes = 0;
  const auto dispatch = [&](T* out, void* scratch) {
    cudaError_t status = cudaSuccess;
    THRUST_INDEX_TYPE_DISPATCH(status, call, count, (scratch, scratch_bytes, out, count_fixed, stream));
    cuda::check(status, "thrust_ext: failed to start a reduction");
  };
  dispatch(nullptr, nullptr);
  detail::trace(algorithm, cuda::system::name,
                static_cast<size_t>(count) * sizeof(typename ::cuda::std::iterator_traits<Input>::value_type),
                "cub");
  cuda::call_memory<Policy> memory(policy, sizeof(T), scratch_bytes);
  dispatch(memory.template result_place<T>(), memory.scratch());
  return memory.template read<T>();
}

template <class Policy, class Input, class Count, class T, class Combine>
T cub_reduce(const char* algorithm, Policy& policy, Input first, Count count, T init, Combine combine) {
  return detail::reduce_with_cub<T, Input>(
      algorithm, policy, count, [&](void* scratch, size_t& bytes, T* out, auto items, cudaStream_t stream) {
        return CUB_NS_QUALIFIER::DeviceReduce::Reduce(scratch, bytes, first, out, items, combine, init,
                                                      stream);
      });
}

template <class Policy, class Input, class Count, class T, class Combine, class Term>
T cub_reduce(const char* algorithm, Policy& policy, Input first, Count count, T init, Combine combine,
             Term term) {
  return detail::reduce_with_cub<T, Input>(
      algorithm, policy, count, [&](void* scratch, size_t& bytes, T* out, auto items, cudaStream_t stream) {
        return CUB_NS_QUALIFIER::DeviceReduce::TransformReduce(scratch, bytes, first, out, items, combine,
                                                               term, init, stream);
      });
}

THRUST_EXT_NO_EXEC_CHECK
template <class Input1, class Input2, class Product>
THRUST_EXT_HOST_DEVICE auto products_of(Input1 first1, Input2 first2, Product product) {
  return thrust::make_transform_iterator(thrust::make_zip_iterator(first1, first2),
                                         thrust::make_zip_function(product));
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
