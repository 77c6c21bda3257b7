// Ranges spread over the host and CUDA devices: place, segment, segmented_span and distributed_vector,
// with fill, fill_async, transform, copy, reduce, transform_reduce and inner_product.
//
//   thrust_ext::distributed_vector<float> d(n);
//   thrust_ext::fill(d, 2.0f);
//   const double sum = thrust_ext::reduce(d, 0.0);
#pragma once

#include <thrust_ext/async.h>
#include <thrust_ext/batch.h>
#include <thrust_ext/distributed/distributed_vector.h>
#include <thrust_ext/distributed/segment_algorithms.h>
#include <thrust_ext/transform.h>
