// Stands in front of Thrust's header of the same name.
#pragma GCC system_header

#include_next <thrust/binary_search.h>

#include <thrust_ext/drop_in/notice.h>

#if THRUST_EXT_IS_SERVED
#include <thrust_ext/algorithm/binary_search.h>
#include <thrust_ext/drop_in/route.h>
#endif
