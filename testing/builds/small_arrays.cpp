// Calls in which the optimiser can see the whole array, and so what a path for larger ones would do to it.
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

void consume(void* array);

template <class T, class Policy>
void fill_few(Policy policy, int count, T value) {
  T few[3];
  thrust::fill_n(policy, few, count, value);
  consume(few);
}

template <class Policy>
void use(Policy policy, const float* in, int count) {
  fill_few(policy, count, *in);
  fill_few(policy, count, static_cast<char>(*in));
  float out[1000];
  thrust::transform(policy, in, in + 1000, out, thrust::placeholders::_1 + 1.0F);
  consume(out);
  float other[1000];
  thrust::transform(policy, in, in + count, other, ::cuda::std::negate<float>{});
  consume(other);
  float numbers[1000];
  thrust::sequence(policy, numbers, numbers + count);
  consume(numbers);
}

void use_each_policy(const float* in, int count) {
  use(thrust::seq, in, count);
  use(thrust::device, in, count);
}

std::ptrdiff_t fold_small_array(int count, float x) {
  const float values[3] = {x, 2 * x, 1};
  return (thrust::find(thrust::device, values, values + count, 1.0F) - values) +
         thrust::count(thrust::device, values, values + count, 1.0F) +
         (thrust::max_element(thrust::device, values, values + count) - values);
}
