// Built twice, with and without the drop-in.
#include <thrust/device_vector.h>

bool ENTRY_POINT(int value) {
  thrust::device_vector<int> values(5000);
  thrust::fill(values.begin(), values.end(), value);
  return values.front() == value && values.back() == value;
}
