// The systems that this translation unit is configured for.
#pragma once

#include <thrust_ext/dispatch/cpp_policies.h>

#if THRUST_EXT_HAS_TBB
#include <thrust_ext/dispatch/tbb_policies.h>
#endif
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/dispatch/cuda_policies.h>
#endif
