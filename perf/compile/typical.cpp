// A small file that uses Thrust: a vector, a fill, a sequence and a transform.
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/functional.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

thrust::device_vector<float> saxpy(std::size_t count, float a) {
  using namespace thrust::placeholders;
  thrust::device_vector<float> x(count);
  thrust::device_vector<float> y(count);
  thrust::sequence(x.begin(), x.end());
  thrust::fill(y.begin(), y.end(), 2.0F);
  thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), a * _1 + _2);
  return y;
}
