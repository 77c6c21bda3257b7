// Fills and transforms views on CUDA, each in one launch.
#pragma once

#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/view_fill_kernel.h>
#include <thrust_ext/system/cuda/view_map_kernel.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class Policy, class T>
outcome fill_view_on(system /*system*/, Policy& policy, const layout<1>& shape, T* out, const T& value) {
  cuda::launch<fill_view_kernel>(view_fill_plan<period_of<T>>(reinterpret_cast<byte*>(out), shape, sizeof(T),
                                                              cuda::make_word_pattern(value)),
                                 cuda::stream_of(policy));
  cuda::finish(policy);
  return done(shape.has_contiguous_rows({{sizeof(T)}}) ? "rows" : "strided");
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
      return done("rows");
    }
  }
  return declined(reason::as_fast);
}

}  // namespace detail::cuda

namespace detail {
using cuda::fill_view_on;
using cuda::map_rows_on;
}  // namespace detail
THRUST_EXT_NAMESPACE_END
