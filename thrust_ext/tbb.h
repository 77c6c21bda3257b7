// thrust_ext::tbb::par. Include it, and link TBB, to use that policy when neither of Thrust's systems is TBB.
//
//   thrust::fill(thrust_ext::tbb::par, v.begin(), v.end(), 7);
#pragma once

#include <thrust_ext/algorithm/all.h>
#include <thrust_ext/dispatch/own_tbb_policy.h>
