// Without the drop-in, only the call with our policy comes to us.
#include <thrust_ext/fill.h>

int main() {
  int values[2501] = {};
  thrust::fill_n(thrust::host, values, 2501, 1);
  thrust::fill_n(thrust_ext::host, values, 2500, 0);
  return values[2499] == 0 && values[2500] == 1 ? 0 : 1;
}
