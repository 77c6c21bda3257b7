// A transform whose functor is 200 rounds of straight-line code.
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#ifndef __host__
#define __host__
#define __device__
#endif

struct hash {
  template <unsigned... Round>
  __host__ __device__ static unsigned rounds(unsigned state, std::integer_sequence<unsigned, Round...>) {
    ((state = (state ^ (state >> 15U)) * 0x2C1B3C6DU + Round), ...);
    return state;
  }
  __host__ __device__ unsigned char operator()(unsigned char in) const {
    return static_cast<unsigned char>(rounds(in, std::make_integer_sequence<unsigned, 200>{}));
  }
};

void hash_all(const unsigned char* in, std::size_t count, unsigned char* out) {
  thrust::transform(thrust::device, in, in + count, out, hash{});
}
