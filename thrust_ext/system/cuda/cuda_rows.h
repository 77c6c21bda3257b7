// Fills and transforms views on CUDA, each in one launch.
#pragma once

#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/view_fill_kernel.h>
#include <thrust_ext/system/cuda/view_transform_kernel.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class Policy, class T>
void fill_view_on(system /*system*/, Policy& policy, const layout<1>& shape, T* out, const T& value) {
  trace("fill", system::name, shape.elements() * sizeof(T),
        shape.has_contiguous_rows({{sizeof(T)}}) ? "rows" : "strided");
  launch(
      view_fill_plan<period_of<T>>(reinterpret_cast<byte*>(out), shape, sizeof(T), make_word_pattern(value)),
      stream_of(policy));
  finish(policy);
}

template <class Policy, size_t Views, class Inputs, class T, class Op, class... In>
void transform_view_on(system /*system*/, const char* algorithm, Policy& policy, const layout<Views>& shape,
                       Inputs /*inputs*/, T* out, Op& op, In*... in) {
  constexpr bool may_tile = is_plain_element<T> && (is_plain_element<In> && ...) && fits_chunk<T>;
  const view_transform_plan<may_tile, T, In...> plan(shape, out, in...);
  trace(algorithm, system::name, shape.elements() * sizeof(T), plan.is_tiled() ? "rows" : "strided");
  launch(plan, stream_of(policy), op);
  finish(policy);
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
