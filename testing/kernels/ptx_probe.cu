// Compiled to PTX for check_ptx to read.
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>
#include <thrust_ext/batch.h>
#include <thrust_ext/mdspan.h>

// The first three element types share one kernel.
void fill_each(unsigned char* bytes, float* floats, double2* pairs, uchar3* pixels, int count) {
  thrust::fill_n(thrust::device, bytes, count, 1);
  thrust::fill_n(thrust::device, floats, count, 1.0F);
  thrust::fill_n(thrust::device, pairs, count, double2{1, 2});
  thrust::fill_n(thrust::device, pixels, count, uchar3{1, 2, 3});
}

// A lambda gets wide stores unasked.
void transform_each(unsigned char* bytes, int count) {
  thrust::sequence(thrust::device, bytes, bytes + count);
  thrust::transform(thrust::device, bytes, bytes + count, bytes,
                    [] __device__(unsigned char x) { return x + 1; });
}

void use_views_and_batches(unsigned char* bytes, const std::vector<cuda::std::span<float>>& spans) {
  const auto view = thrust_ext::pitched(bytes, {10, 1000}, {4096, 1});
  thrust_ext::fill(thrust::device, view, 1);
  thrust_ext::transform(thrust::device, view, view, cuda::std::negate<>{});
  thrust_ext::fill_batch(thrust::device, spans, 1);
}
