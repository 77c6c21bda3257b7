// What a functor must be able to do when places are known only at run time.
#pragma once

#include <thrust_ext/detail/assign.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Op>
inline constexpr bool is_device_lambda =
#ifdef __CUDACC_EXTENDED_LAMBDA__
    __nv_is_extended_device_lambda_closure_type(Op);
#else
    false;
#endif

// A result may be assigned in a staging buffer, where the element's old value is not.
template <class Out, class Op, class... In>
constexpr void require_movable_results() {
  if constexpr (!is_device_lambda<Op>) {
    static_assert(assigns_as_bytes<Out, call_result_t<Op, In&...>>,
                  "thrust_ext: results that move between places must be assignable as bytes; return the "
                  "output's own type");
  }
}

#if THRUST_EXT_HAS_CUDA
template <class Op, class... In>
__global__ void call_on_gpu(Op op, In*... element) {
  static_cast<void>(op(*element...));
}
#endif

// Thrust calls functors with nvcc's check of execution spaces turned off. Here it is on, and nothing runs.
// nvcc checks a call to the device only in a template that it instantiates at once, so this function and
// all of its callers return `auto`.
template <class Op, class... In>
auto require_host_device_functor([[maybe_unused]] Op& op, [[maybe_unused]] In*... null) {
  static_assert(!is_device_lambda<Op>,
                "thrust_ext: it may run on the host, so the functor must be __host__ __device__");
#if THRUST_EXT_HAS_CUDA
  if (((null != nullptr) && ...)) {
    static_cast<void>(op(*null...));
    detail::call_on_gpu<<<1, 1>>>(op, null...);
  }
#endif
}

template <class T>
inline constexpr T* no_element = nullptr;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
