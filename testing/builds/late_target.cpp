// A pragma between two of Thrust's headers gives the later ones of ours more instructions than the earlier.
// g++ refuses to inline the first kind into the second.
#include <thrust/fill.h>

#pragma GCC target("avx2")

#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

std::ptrdiff_t late_target(float* first, float* last) {
  thrust::sort(thrust::host, first, last);
  return thrust::count(thrust::host, first, last, 1.0F);
}
