// Thrust's transform, with the policies that opt in:
//
//   thrust::transform(thrust_ext::device, in.begin(), in.end(), out.begin(), op);
#pragma once

#include <thrust/transform.h>
#include <thrust_ext/execution_policy.h>
