// Thrust's fill, fill_n, uninitialized_fill and uninitialized_fill_n, with the policies that opt in:
//
//   thrust::fill(thrust_ext::device, pixels.begin(), pixels.end(), uchar3{255, 0, 0});
#pragma once

#include <thrust/fill.h>
#include <thrust/uninitialized_fill.h>
#include <thrust_ext/execution_policy.h>
