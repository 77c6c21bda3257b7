// Stands in front of Thrust's header of the same name. Thrust's uninitialized_fill.h includes it too.
#pragma GCC system_header

#if defined(THRUST_EXT_PROBING_INCLUDE_ORDER) && !defined(THRUST_VERSION)
#define THRUST_EXT_SHADOWS_COME_FIRST
#elif !defined(THRUST_EXT_SHADOW_FILL_H)
#define THRUST_EXT_SHADOW_FILL_H
#include_next <thrust/fill.h>
#include <thrust_ext/drop_in/notice.h>

#if THRUST_EXT_IS_SERVED
#include <thrust_ext/algorithm/fills.h>
#include <thrust_ext/drop_in/route.h>
#endif
#endif
