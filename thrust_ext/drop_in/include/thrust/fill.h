// Stands in front of Thrust's header of the same name. It also tells activate.h whose headers come first.
#pragma GCC system_header

#if defined(THRUST_EXT_PROBING_INCLUDE_ORDER) && !defined(THRUST_VERSION)
#define THRUST_EXT_SHADOWS_COME_FIRST
#elif !defined(THRUST_EXT_SHADOW_FILL_H)
#define THRUST_EXT_SHADOW_FILL_H
#include_next <thrust/fill.h>
#include <thrust_ext/drop_in/notice.h>

#if THRUST_EXT_IS_SERVED
#include <thrust_ext/algorithm/elementwise.h>
#include <thrust_ext/algorithm/fill.h>
#include <thrust_ext/drop_in/route.h>
#endif
#endif
