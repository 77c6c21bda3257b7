// Stands in front of Thrust's header of the same name. Thrust's compactions include it too.
#pragma GCC system_header

#include_next <thrust/scan.h>

#include <thrust_ext/drop_in/notice.h>

#if THRUST_EXT_IS_SERVED
#include <thrust_ext/algorithm/scan.h>
#include <thrust_ext/algorithm/select.h>
#include <thrust_ext/drop_in/route.h>
#endif
