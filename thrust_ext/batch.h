// Fills many spans at once, of any mix of sizes and alignments.
//
// `spans` is a host range of cuda::std::span<T>, which may be destroyed as soon as the call returns. Bad
// spans throw std::invalid_argument before anything is written. Where spans overlap, the later one wins.
//
//   std::vector<cuda::std::span<float>> gradients = ...;
//   thrust_ext::fill_batch(thrust::device, gradients, 0.0f);
#pragma once

#include <thrust_ext/fill.h>
#include <thrust_ext/views/batches.h>
