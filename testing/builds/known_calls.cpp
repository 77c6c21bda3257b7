// On one thread the compiler can see that these calls throw nothing, as it can on stock. Otherwise g++ keeps
// in memory every float that outlives one of them, even in the loops of the caller's that add to it.
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

void a_call_may_throw() noexcept;

std::ptrdiff_t known_calls(float* first, float* last, float* other, float scale) try {
  using thrust::placeholders::_1;
  using thrust::placeholders::_2;
  thrust::fill(thrust::host, first, last, scale);
  thrust::sequence(thrust::host, other, other + (last - first));
  thrust::transform(thrust::host, first, last, other, first, _1 + scale * _2);
  return thrust::count(thrust::host, first, last, scale) +
         (thrust::find(thrust::host, first, last, scale) - thrust::max_element(thrust::host, first, last)) +
         (thrust::equal(thrust::host, first, last, other) ? 1 : 0);
} catch (...) {
  a_call_may_throw();
  return 0;
}
