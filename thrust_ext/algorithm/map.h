// The map primitive: `output[i] = op(inputs[i]...)`. An algorithm tries it, and else calls stock.
#pragma once

#include <thrust_ext/dispatch/functors.h>
#include <thrust_ext/dispatch/overloads.h>
#include <thrust_ext/dispatch/user_overloads.h>
#include <thrust_ext/system/cpp/host_map.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/cuda_map.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class Output, class Op, class... Inputs>
using mapper_of = mapper<system_of<Policy>, functor_traits<element_t<Output>, Op, operand_t<Inputs>...>,
                         element_t<Output>, operand_t<Inputs>...>;

template <class Policy, class Output, class Op, class... Inputs>
struct system_may_gain
    : std::conjunction<
          need<reason::element, std::bool_constant<mapper_of<Policy, Output, Op, Inputs...>::suits_elements>>,
          need<reason::functor,
               std::bool_constant<mapper_of<Policy, Output, Op, Inputs...>::suits_functor>>> {};

// The policy is served.
template <class Policy, class Output, class Op, class... Inputs>
using may_map = std::conjunction<is_plain_range<Output>, is_readable<Inputs>...,
                                 system_may_gain<Policy, Output, Op, Inputs...>>;

// Whether `try_map` can return false. If not, stock's algorithm is never compiled.
template <class Policy, class Output, class Op, class... Inputs>
inline constexpr bool may_decline =
    THRUST_EXT_HAS_DEVICE_CODE || !mapper_of<Policy, Output, Op, Inputs...>::takes_every_size;

// Returns whether the map is done. If not, nothing has been written and `op` has not been called.
THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Op, class... Inputs>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE bool try_map(const char* algorithm, Policy& policy,
                                                             Output output, std::ptrdiff_t count, Op& op,
                                                             Inputs... inputs) {
  using system = mapper_of<Policy, Output, Op, Inputs...>;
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
