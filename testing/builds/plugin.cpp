// A library with the drop-in, which makes a call of each family and is then unloaded.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

extern "C" __attribute__((visibility("default"))) bool use_thrust() {
  constexpr int count = 1 << 20;
  const auto on = thrust::device;
  int* const first = thrust::malloc<int>(on, 2 * count).get();
  int* const last = first + count;
  bool is_right = true;
  for (int round = 0; round != (THRUST_EXT_HAS_CUDA ? 100 : 1); ++round) {  // Enough to earn held memory.
    thrust::fill(on, first, last, 1);
    thrust::inclusive_scan(on, first, last, first);
    thrust::transform(on, first, last, first, thrust::negate<int>());
    thrust::sort(on, first, last);
    is_right = is_right && thrust::copy_if(on, first, last, last, thrust::negate<int>()) == last + count &&
               thrust::count(on, first, last, -7) == 1 && thrust::reduce(on, first, first + 1) == -count;
  }
  thrust::free(on, first);
  return is_right;
}
