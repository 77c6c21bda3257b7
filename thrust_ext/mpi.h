// A vector spread over the ranks of an MPI communicator, with collective fills, transforms and reductions.
//
// Every rank makes each call with the same vectors and positions. Where they differ, or are out of bounds,
// every rank throws before anything is written. MPI need not be CUDA-aware.
//
//   thrust_ext::mpi::vector<double> x(MPI_COMM_WORLD, n);
//   thrust_ext::fill(x, 2.0);
//   const double squares = thrust_ext::inner_product(x, x, 0.0);
#pragma once

#include <thrust_ext/distributed.h>
#include <thrust_ext/mpi/mpi_algorithms.h>
