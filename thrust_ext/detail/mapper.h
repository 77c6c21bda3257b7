// What a system offers to the map primitive.
#pragma once

#include <thrust_ext/detail/assign.h>
#include <thrust_ext/detail/operands.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Maps the operands `In` to elements of type `T`, with a functor that `Traits` describes. It has:
//   suits_elements     whether any map of such operands is faster than on stock. If not, none is ours.
//   suits_functor      the same, for such a functor.
//   takes_every_size   whether `try_map` always returns true.
//   try_map(algorithm, policy, out, count, op, in...)   does the map, or returns false and does nothing.
template <class System, class Traits, class T, class... In>
struct mapper;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
