// expect: the functor must be __host__ __device__
// expect: calling a __device__ function.*device_only.* from a __host__ function
#include <thrust_ext/distributed.h>

struct device_only {
  __device__ int operator()(int value) const { return value; }
};

void transform_each(thrust_ext::distributed_vector<int>& values) {
  thrust_ext::transform(values, values, device_only{});
  thrust_ext::transform(values, values, [] __device__(int value) { return value; });
}
