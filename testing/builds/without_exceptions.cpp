// On TBB, stock compiles these calls with -fno-exceptions.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

float without_exceptions(int* first, int* last, float* out) {
  thrust::fill(thrust::device, first, last, 1);
  thrust::inclusive_scan(thrust::device, first, last, first);
  float* const end = thrust::copy_if(thrust::device, first, last, out, thrust::placeholders::_1 > 3);
  return thrust::count(thrust::device, out, end, 0.0F) == 0 ? thrust::reduce(thrust::device, out, end) : 0;
}
