// Stands in front of Thrust's header of the same name. Thrust's searches, counts and extremes include it too.
#pragma GCC system_header

#include_next <thrust/reduce.h>

#include <thrust_ext/drop_in/notice.h>

#if THRUST_EXT_IS_SERVED
#include <thrust_ext/algorithm/reduce.h>
#include <thrust_ext/algorithm/search.h>
#include <thrust_ext/drop_in/route.h>
#endif
