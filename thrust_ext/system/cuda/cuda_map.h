// Transforms contiguous ranges on CUDA.
#pragma once

#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/transform_kernel.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Does not look at the functor: the kernel does.
template <class T, class Op, class... Sources>
auto serves_transform(system, T*, type_list<Op, Sources...>) -> std::bool_constant<fits_chunk<T>>;

// Partly overlapping ranges get no special care: they race on stock too.
template <class Policy, class T, class Op, class... Sources>
void transform_on(system /*system*/, const char* algorithm, Policy& policy, T* out, size_t count, Op& op,
                  const Sources&... sources) {
  const transform_plan<T, Sources...> plan(out, count, sources...);
  trace(algorithm, system::name, count * sizeof(T), plan.is_wide() ? "wide" : "narrow");
  launch(plan, stream_of(policy), op);
  finish(policy);
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
