// Fill and transform for N-D views: a cuda::std::mdspan of rank 0 to 8, or a view with byte pitches.
//
// Only a view's elements are read or written, never its padding. Bad views throw std::invalid_argument
// before anything is written, and empty ones do nothing.
//
//   cuda::std::mdspan grid(cells, n, n, n);
//   thrust_ext::fill(thrust::device, thrust_ext::subview(grid, {0, 0, 0}, {1, n, n}), -1.0f);
#pragma once

#include <thrust_ext/execution_policy.h>
#include <thrust_ext/views/view_algorithms.h>
