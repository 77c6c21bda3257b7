// Ranges spread over the host and CUDA devices: place, segment, segmented_span and distributed_vector,
// with fill, fill_async, transform and copy.
#pragma once

#include <thrust_ext/distributed/algorithms.h>
#include <thrust_ext/distributed/vector.h>
