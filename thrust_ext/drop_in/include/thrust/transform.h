// Stands in front of Thrust's header of the same name. Thrust's element-wise algorithms each include this
// one or for_each.h.
#pragma GCC system_header

#include_next <thrust/transform.h>

#include <thrust_ext/drop_in/notice.h>

#if THRUST_EXT_IS_SERVED
#include <thrust_ext/algorithm/elementwise.h>
#include <thrust_ext/algorithm/fill.h>
#include <thrust_ext/drop_in/route.h>
#endif
