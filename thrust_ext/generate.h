// Thrust's generate, generate_n, sequence and tabulate, with the policies that opt in:
//
//   thrust::sequence(thrust_ext::device, indices.begin(), indices.end());
#pragma once

#include <thrust/generate.h>
#include <thrust/sequence.h>
#include <thrust/tabulate.h>
#include <thrust_ext/execution_policy.h>
