// expect: calling a __host__ function.*host_only.* from a __global__ function
#include <thrust_ext/distributed.h>

struct host_only {
  int operator()(int value) const { return value; }
};

void transform_all(thrust_ext::distributed_vector<int>& values) {
  thrust_ext::transform(values, values, host_only{});
}
