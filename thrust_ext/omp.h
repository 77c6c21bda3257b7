// thrust_ext::omp::par. Include it, and compile with OpenMP, to use that policy when neither of Thrust's
// systems is OMP.
//
//   thrust::fill(thrust_ext::omp::par, v.begin(), v.end(), 7);
#pragma once

#include <thrust_ext/algorithm/all.h>
#include <thrust_ext/dispatch/own_omp_policy.h>
