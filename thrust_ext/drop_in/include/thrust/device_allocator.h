// Stands in front of Thrust's header of the same name.
#pragma GCC system_header

#include_next <thrust/device_allocator.h>

#include <thrust_ext/drop_in/notice.h>

#if THRUST_EXT_IS_SERVED && THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA && defined(__CUDACC__)
#include <thrust_ext/dispatch/cuda/vectors.h>
#endif
