// What the threads of a warp or a block do together. Plans take these as arguments, so that tests can stand
// in.
#pragma once

#include <thrust_ext/system/cuda/words.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

struct device_memory : plain_memory {
  __device__ void prefetch(const void* address) const { asm volatile("prefetch.L2 [%0];" : : "l"(address)); }

  // The block's shared memory.
  template <size_t Bytes>
  __device__ byte* shared() const {
    __shared__ word<max_word_bytes> words[ceil_div(Bytes, max_word_bytes)];
    return reinterpret_cast<byte*>(words);
  }

  // Every lane of the warp does `step(lane)`, and then sees what the others did.
  template <class Step>
  __device__ void each_lane(unsigned thread, const Step& step) const {
    step(thread % warp_threads);
    __syncwarp();
  }

  // One bit for each lane.
  __device__ unsigned lanes_where(bool holds) const { return __ballot_sync(~0U, holds); }

  __device__ unsigned from_lane(unsigned lane, unsigned value) const {
    return __shfl_sync(~0U, value, static_cast<int>(lane));
  }

  __device__ void await_lanes() const { __syncwarp(); }

  // Copies a word to shared memory, where the GPU can without holding a register meanwhile.
  __device__ void start_fetch(byte* to, const byte* from) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16;"
                 :
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(to))),
                   "l"(__cvta_generic_to_global(from))
                 : "memory");
#else
    store(to, load<word<max_word_bytes>>(from));
#endif
  }

  __device__ void await_fetches() const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" : : : "memory");
#endif
  }

  template <class Step>
  __device__ void after_block_barrier(const Step& step) const {
    __syncthreads();
    step();
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
