#include <thrust/execution_policy.h>
#include <thrust/fill.h>

#ifndef IS_OWN_CCCL
#error "the project's CCCL was replaced"
#endif

int main() {
  static short values[5000];
  thrust::fill(thrust::device, values, values + 5000, 7);
  return values[4999] == 7 ? 0 : 1;
}
