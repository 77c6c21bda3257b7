// What the programs share: their command line, a stopwatch and repeatable noise.
#pragma once

#include <thrust/device_vector.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

#ifndef __host__
#define __host__    // NOLINT(bugprone-reserved-identifier)
#define __device__  // NOLINT(bugprone-reserved-identifier)
#endif

__host__ __device__ inline unsigned noise(unsigned seed, int index) {
  unsigned state = (static_cast<unsigned>(index) + seed * 0x9E3779B9U) * 0x85EBCA6BU;
  state = (state ^ (state >> 15U)) * 0xC2B2AE35U;
  return state ^ (state >> 16U);
}

// Prints the program's results on stdout and its seconds on stderr. Only CUDA's start-up is not timed.
inline int run_timed(int argc, char** argv, void (*program)(int elements)) try {
  const long elements = argc == 2 ? std::strtol(argv[1], nullptr, 10) : 0;
  if (elements < 100 || elements > 100'000'000) {
    std::fprintf(stderr, "usage: %s ELEMENTS, from 100 to 100000000\n", argv[0]);
    return 2;
  }
#ifdef __CUDACC__
  thrust::cuda_cub::throw_on_error(cudaFree(nullptr), "CUDA did not start");
#endif
  const auto start = std::chrono::steady_clock::now();
  program(static_cast<int>(elements));
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "%.6f\n", taken.count());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s failed: %s\n", argv[0], error.what());
  return 1;
}
