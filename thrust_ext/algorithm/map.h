// The map primitive: `output[i] = op(inputs[i]...)`. An algorithm tries it, and else calls stock.
#pragma once

#include <thrust_ext/dispatch/functors.h>
#include <thrust_ext/dispatch/systems.h>
#include <thrust_ext/dispatch/user_overloads.h>
#include <thrust_ext/system/cpp/host_map.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/cuda_map.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class Output, class Op, class... Inputs>
struct system_may_gain
    : std::bool_constant<
          mapper<system_of<Policy>, functor_traits<element_t<Output>, Op, operand_t<Inputs>...>,
                 element_t<Output>, operand_t<Inputs>...>::may_gain> {};

template <class Policy, class Output, class Op, class... Inputs>
using may_map = std::conjunction<is_served<Policy>, is_plain_range<Output>, is_readable<Inputs>...,
                                 system_may_gain<Policy, Output, Op, Inputs...>>;

// Returns whether the map is done. If not, nothing has been written and `op` has not been called.
THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Op, class... Inputs>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE bool try_map(const char* algorithm, Policy& policy,
                                                             Output output, std::ptrdiff_t count, Op& op,
                                                             Inputs... inputs) {
  using T = element_t<Output>;
  using system =
      mapper<system_of<Policy>, functor_traits<T, Op, operand_t<Inputs>...>, T, operand_t<Inputs>...>;
  if (!THRUST_EXT_ON_HOST) {
    return false;
  }
  if (count <= 0) {
    return system::takes_every_size;
  }
  return system::try_map(algorithm, policy, detail::raw_pointer(output), static_cast<size_t>(count), op,
                         detail::operand_of(inputs)...);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
