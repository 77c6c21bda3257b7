// Without the drop-in, only the call with our policy comes to us.
#include <thrust_ext/fill.h>

int main() {
  int values[3] = {};
  thrust::fill_n(thrust::host, values, 3, 1);
  thrust::fill_n(thrust_ext::host, values, 2, 2);
  return values[1] == 2 && values[2] == 1 ? 0 : 1;
}
