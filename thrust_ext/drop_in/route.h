// Shows our overloads to argument-dependent lookup on Thrust's policies, and on those that derive from them.
#pragma once

#include <thrust_ext/dispatch/overloads.h>

#define THRUST_EXT_ROUTE(name, ...) using ::thrust_ext::detail::overloads::name;

THRUST_NAMESPACE_BEGIN
namespace system::detail::sequential {  // Every policy of the host derives from the sequential one.
THRUST_EXT_ROUTES(THRUST_EXT_ROUTE)
}
namespace system::tbb::detail {
using ::thrust_ext::detail::tag_overloads::copy_if;
using ::thrust_ext::detail::tag_overloads::exclusive_scan;
using ::thrust_ext::detail::tag_overloads::inclusive_scan;
}  // namespace system::tbb::detail
namespace cuda_cub {
THRUST_EXT_ROUTES(THRUST_EXT_ROUTE)
#if THRUST_EXT_HAS_CUDA
THRUST_EXT_ROUTE(served_policy, )
THRUST_EXT_ROUTE(trivial_device_copy, )
THRUST_EXT_ROUTE(trivial_cross_system_copy_n, )
#ifndef THRUST_EXT_EXPLAIN
THRUST_EXT_UNROUTED(THRUST_EXT_ROUTE)
#endif
THRUST_EXT_ROUTE(must_perform_optional_stream_synchronization, )
#endif
}  // namespace cuda_cub
THRUST_NAMESPACE_END

#undef THRUST_EXT_ROUTE
