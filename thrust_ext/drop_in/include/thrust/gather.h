// Stands in front of Thrust's header of the same name.
#pragma once
#pragma GCC system_header

#include_next <thrust/gather.h>
#include <thrust_ext/drop_in/notice.h>

#if THRUST_EXT_IS_SERVED
#include <thrust_ext/algorithm/gathers.h>
#include <thrust_ext/drop_in/route.h>
#endif
