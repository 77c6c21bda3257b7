// The systems that this translation unit is configured for.
#pragma once

#include <thrust_ext/system/cpp/system.h>

#if THRUST_EXT_HAS_TBB
#include <thrust_ext/system/tbb/system.h>
#endif
