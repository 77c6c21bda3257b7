// Fills and transforms views on CUDA, and fills batches, in as few launches as can be.
#pragma once

#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/views/batch_kernel.h>
#include <thrust_ext/views/kernels.h>
#include <thrust_ext/views/span_list.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class Policy, class T>
const char* fill_view_on(system /*system*/, Policy& policy, const layout<1>& shape, T* out, const T& value) {
  cuda::launch<fill_view_kernel>(view_fill_plan<period_of<T>>(reinterpret_cast<byte*>(out), shape, sizeof(T),
                                                              cuda::make_word_pattern(value)),
                                 cuda::stream_of(policy));
  cuda::finish(policy);
  return shape.has_contiguous_rows({{sizeof(T)}}) ? "rows" : "strided";
}

template <class Call, class Policy, size_t Views, class Inputs, class T, class Op, class... In>
outcome map_rows_on(system /*system*/, [[maybe_unused]] Policy& policy,
                    [[maybe_unused]] const layout<Views>& shape, Inputs /*inputs*/, [[maybe_unused]] T* out,
                    [[maybe_unused]] Op& op, [[maybe_unused]] In*... in) {
  if constexpr (is_plain_element<T> && (is_plain_element<In> && ...) && sizeof...(In) != 0 &&
                cuda::fits_tile(sizeof(T), total_stored_bytes<In*...>)) {
    if (view_map_plan<T, In...>::suits(shape)) {
      cuda::launch<transform_view_kernel>(view_map_plan<T, In...>(shape, out, in...), cuda::stream_of(policy),
                                          op);
      cuda::finish(policy);
      return "rows";
    }
  }
  return reason::as_fast;
}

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
const char* fill_batch_on(system /*system*/, Policy& policy, const span_list<T, OneValueEach>& list) {
  // A launch copies all of its parameters, used or not, so short lists have a kernel of their own.
  constexpr size_t capacity = batch_capacity(sizeof(T), OneValueEach);
  constexpr size_t short_capacity = smaller(64, capacity);
  if (list.size() <= short_capacity) {
    cuda::launch_batch<short_capacity>(list, cuda::stream_of(policy));
  } else {
    cuda::launch_batch<capacity>(list, cuda::stream_of(policy));
  }
  cuda::finish(policy);
  return "wide";
}

}  // namespace detail::cuda

THRUST_EXT_NAMESPACE_END
