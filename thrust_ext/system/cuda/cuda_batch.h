// Fills many spans on CUDA.
#pragma once

#include <thrust_ext/detail/span_list.h>
#include <thrust_ext/system/cuda/batch_kernel.h>
#include <thrust_ext/system/cuda/launch.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <size_t Capacity, class T, bool OneValueEach>
void launch_batch(const span_list<T, OneValueEach>& list, cudaStream_t stream) {
  batch_plan<sizeof(T), OneValueEach, Capacity> plan;
  for (size_t i = 0; i < list.size(); ++i) {
    plan.add(list.first(i), list.count(i) * sizeof(T), __builtin_addressof(list.value(i)));
    if (plan.is_full() || i + 1 == list.size()) {
      cuda::launch<fill_batch_kernel>(plan, stream);
      plan.clear();
    }
  }
}

template <class Policy, class T, bool OneValueEach>
outcome fill_batch_on(system /*system*/, Policy& policy, const span_list<T, OneValueEach>& list) {
  // A launch copies all of its parameters, used or not, so short lists have a kernel of their own.
  constexpr size_t capacity = batch_capacity(sizeof(T), OneValueEach);
  constexpr size_t short_capacity = smaller(64, capacity);
  if (list.size() <= short_capacity) {
    cuda::launch_batch<short_capacity>(list, cuda::stream_of(policy));
  } else {
    cuda::launch_batch<capacity>(list, cuda::stream_of(policy));
  }
  cuda::finish(policy);
  return done("wide");
}

}  // namespace detail::cuda

namespace detail {
using cuda::fill_batch_on;
}  // namespace detail
THRUST_EXT_NAMESPACE_END
