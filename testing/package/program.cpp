// A Thrust program that has never heard of thrust_ext.
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/host_vector.h>

#include <cstdio>

int main() {
  const thrust::host_vector<short> expected(5000, 7);
  try {
    thrust::device_vector<short> values(5000);
    thrust::fill(thrust::device, values.begin(), values.end(), 7);
    const thrust::host_vector<short> actual = values;
    return actual == expected ? 0 : 1;
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
}
