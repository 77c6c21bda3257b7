// Fills and transforms views on CUDA, each in one launch.
#pragma once

#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/view_fill_kernel.h>
#include <thrust_ext/system/cuda/view_map_kernel.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class Policy, class T>
void fill_view_on(system /*system*/, Policy& policy, const layout<1>& shape, T* out, const T& value) {
  trace("fill", system::name, shape.elements() * sizeof(T),
        shape.has_contiguous_rows({{sizeof(T)}}) ? "rows" : "strided");
  cuda::launch(view_fill_plan<period_of<T>>(reinterpret_cast<byte*>(out), shape, sizeof(T),
                                            cuda::make_word_pattern(value)),
               cuda::stream_of(policy));
  cuda::finish(policy);
}

template <class Traits, class Policy, size_t Views, class Inputs, class T, class Op, class... In>
bool try_map_rows(system /*system*/, [[maybe_unused]] const char* algorithm, [[maybe_unused]] Policy& policy,
                  [[maybe_unused]] const layout<Views>& shape, Inputs /*inputs*/, [[maybe_unused]] T* out,
                  [[maybe_unused]] Op& op, [[maybe_unused]] In*... in) {
  if constexpr (is_plain_element<T> && (is_plain_element<In> && ...) && sizeof...(In) != 0 &&
                cuda::fits_tile(sizeof(T), total_stored_bytes<In*...>)) {
    if (view_map_plan<T, In...>::suits(shape)) {
      detail::trace(algorithm, system::name, shape.elements() * sizeof(T), "rows");
      cuda::launch(view_map_plan<T, In...>(shape, out, in...), cuda::stream_of(policy), op);
      cuda::finish(policy);
      return true;
    }
  }
  return false;
}

}  // namespace detail::cuda

namespace detail {
using cuda::fill_view_on;
using cuda::try_map_rows;
}  // namespace detail
THRUST_EXT_NAMESPACE_END
