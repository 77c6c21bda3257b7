// Policies that opt one call in to thrust_ext, without the drop-in:
//
//   thrust::fill(thrust_ext::device, v.begin(), v.end(), 7);
//   thrust::fill(thrust_ext::cuda::par_nosync.on(stream), v.begin(), v.end(), 7);
//
// They are ordinary Thrust policies: every algorithm takes them, and runs as it does under the drop-in.
#pragma once

#include <thrust_ext/algorithm/all.h>
#include <thrust_ext/dispatch/own_policies.h>
#include <thrust_ext/stock.h>
