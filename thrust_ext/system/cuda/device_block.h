// What the threads of a block do together in a fold. Plans take it as an argument, so that tests can stand
// in.
#pragma once

#include <thrust_ext/system/cuda/tuning.h>
#include <cub/block/block_reduce.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

struct device_block {
  // Combines `work(thread)` of the first `threads`. Only thread 0 gets the result.
  template <class Combine, class Work>
  __device__ static auto combine(unsigned thread, unsigned threads, const Combine& combiner,
                                 const Work& work) {
    using reducer = CUB_NS_QUALIFIER::BlockReduce<decltype(work(thread)), block_threads>;
    __shared__ typename reducer::TempStorage storage;
    return reducer(storage).Reduce(work(thread), combiner, static_cast<int>(threads));
  }

  // If so, the block sees what thread 0 of each other block wrote before this call.
  __device__ static bool ends_last(unsigned thread, unsigned& ended_blocks, unsigned blocks) {
    bool is_last = false;
    if (thread == 0) {
      __threadfence();
      is_last = ::atomicInc(&ended_blocks, blocks - 1) == blocks - 1;  // The last wraps it to zero.
      __threadfence();
    }
    return any(is_last);
  }

  __device__ static bool any(bool condition) { return __syncthreads_or(condition ? 1 : 0) != 0; }
  __device__ static unsigned read(const volatile unsigned& shared) { return shared; }
  __device__ static void raise(unsigned& shared, unsigned value) { ::atomicMax(&shared, value); }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
