// Thrust's temporary array, only declared. Its own header would load algorithms that bring ours with them.
#pragma once

#include <thrust_ext/detail/config.h>

THRUST_NAMESPACE_BEGIN
namespace detail {
template <typename, typename>
class temporary_array;
}
THRUST_NAMESPACE_END
