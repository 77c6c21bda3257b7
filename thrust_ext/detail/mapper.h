// What a system offers to the map primitive.
#pragma once

#include <thrust_ext/detail/outputs.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Maps the operands `In` to `Out`, with a functor that `Traits` describes. `Out` is a pointer, a nested
// operand, a `selection` or `no_output`. It has:
//   suits_elements     whether any map of such operands is faster than on stock. If not, none is ours.
//   suits_functor      the same, for such a functor.
//   takes_every_size   whether `try_map` always returns true.
//   try_map(algorithm, policy, out, count, op, in...)   does the map, or returns false and does nothing.
template <class System, class Traits, class Out, class... In>
struct mapper;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
