// Short calls of a constant length become what they become on stock, with no test of the switches.
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/functional.h>
#include <thrust/transform.h>

extern "C" void constant_calls(float* out, const float* in) {
  thrust::fill(thrust::seq, out, out + 3, 1.0F);
  thrust::transform(thrust::seq, in, in + 3, out + 4, thrust::placeholders::_1 * in[4]);
}
