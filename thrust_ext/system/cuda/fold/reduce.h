// Reductions whose order matters. CUB gets the very arguments that stock gives it, so every bit is stock's.
#pragma once

#include <thrust_ext/system/cuda/memory/result.h>

#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/system/cuda/detail/dispatch.h>
#include <thrust/zip_function.h>

#include <cub/device/device_reduce.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// `call(scratch, scratch_bytes, out, count, stream)` is one of CUB's, which only sizes a null scratch.
template <class Policy, class T, class Call>
void run_cub(Policy& policy, std::ptrdiff_t count, T& result, const Call& call) {
  const cudaStream_t stream = cuda::stream_of(policy);  // NOLINT(misc-misplaced-const)
  size_t scratch_bytes = 0;
  const auto dispatch = [&](T* out, void* scratch) {
    cudaError_t status = cudaSuccess;
    THRUST_INDEX_TYPE_DISPATCH(status, call, count, (scratch, scratch_bytes, out, count_fixed, stream));
    cuda::check(status, "thrust_ext: failed to start a reduction");
  };
  dispatch(nullptr, nullptr);
  call_memory<Policy> memory(policy, sizeof(T), scratch_bytes);
  dispatch(memory.template result_place<T>(), memory.scratch());
  memory.read(__builtin_addressof(result));
}

// A plain reduction has no functor for its terms.
template <class T, bool IsPlain, size_t ElementBytes>
struct reductions {
  static constexpr size_t element_bytes = ElementBytes;
  static constexpr verdict gain = fits_result_page<T> ? take() : leave(reason::element);

  template <class... Operands>
  static reason why_not_now(size_t /*count*/, const Operands&... /*operands*/) {
    return reason::none;
  }

  // `total` holds the initial value, and then the result.
  template <class Policy, class Combine, class Term, class... Inputs>
  static const char* run(Policy& policy, T& total, size_t count, Combine combine, [[maybe_unused]] Term term,
                         Inputs... inputs) {
    using reduction = CUB_NS_QUALIFIER::DeviceReduce;
    const auto call = [&](void* scratch, size_t& bytes, T* out, auto items, cudaStream_t stream) {
      if constexpr (IsPlain) {
        return reduction::Reduce(scratch, bytes, inputs..., out, items, combine, total, stream);
      } else if constexpr (sizeof...(Inputs) == 1) {
        return reduction::TransformReduce(scratch, bytes, inputs..., out, items, combine, term, total,
                                          stream);
      } else {
        const auto products = thrust::make_transform_iterator(thrust::make_zip_iterator(inputs...),
                                                              thrust::make_zip_function(term));
        return reduction::Reduce(scratch, bytes, products, out, items, combine, total, stream);
      }
    };
    cuda::run_cub(policy, static_cast<std::ptrdiff_t>(count), total, call);
    return "cub";
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
