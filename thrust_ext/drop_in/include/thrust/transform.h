// Stands in front of Thrust's header of the same name. Thrust's copy.h and fill.h include it too.
#pragma once
#pragma GCC system_header

#include_next <thrust/transform.h>
#include <thrust_ext/drop_in/notice.h>

#if THRUST_EXT_IS_SERVED
#include <thrust_ext/algorithm/conditional_transforms.h>
#include <thrust_ext/algorithm/copies.h>
#include <thrust_ext/algorithm/nested_fills.h>
#include <thrust_ext/algorithm/transforms.h>
#include <thrust_ext/drop_in/route.h>
#endif
