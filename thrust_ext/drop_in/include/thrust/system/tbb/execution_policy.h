// Stands in front of Thrust's header of the same name, for programs that use TBB beside another system.
#pragma once
#pragma GCC system_header

#include_next <thrust/system/tbb/execution_policy.h>
#include <thrust_ext/drop_in/notice.h>

#if THRUST_EXT_IS_SERVED
#include <thrust_ext/dispatch/tbb_policies.h>
#endif
