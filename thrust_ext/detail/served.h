// Whether thrust_ext serves this file's CCCL and C++ standard. Any Thrust and any standard can read this.
#pragma once

#include <thrust/version.h>

#define THRUST_EXT_IS_SERVED (THRUST_VERSION >= 200800 && THRUST_VERSION < 400000 && __cplusplus >= 201703L)
