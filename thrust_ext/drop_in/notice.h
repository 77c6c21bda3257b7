// Where we do not serve the file's CCCL or standard, the drop-in steps aside, and says so once.
#pragma once

#include <thrust_ext/detail/served.h>

#if !THRUST_EXT_IS_SERVED && !defined(__CUDA_ARCH__)
#pragma message("thrust_ext: the drop-in is off, because it needs C++17 and a CCCL (Thrust) from 2.8 to 3.x")
#endif
