// The fold on CUDA: how a block works together, and how many blocks there are.
#pragma once

#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cuda/fold_kernel.h>
#include <thrust_ext/system/cuda/result.h>

#include <cub/block/block_reduce.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {
namespace cuda {

struct device_block {
  // Combines `work(thread)` of all threads. Only thread 0 gets the result.
  template <class Fold, class Work>
  __device__ static auto combine(unsigned thread, Fold& fold, const Work& work) {
    using result = typename Fold::result;
    using reducer = CUB_NS_QUALIFIER::BlockReduce<result, block_threads>;
    __shared__ typename reducer::TempStorage storage;
    return reducer(storage).Reduce(work(thread),
                                   [&](const result& a, const result& b) { return fold.combine(a, b); });
  }

  // If so, the block sees what thread 0 of each other block wrote before this call.
  __device__ static bool ends_last(unsigned thread, unsigned& ended_blocks, unsigned blocks) {
    bool is_last = false;
    if (thread == 0) {
      __threadfence();
      is_last = ::atomicAdd(&ended_blocks, 1U) == blocks - 1;
      __threadfence();
    }
    return any(is_last);
  }

  __device__ static bool any(bool condition) { return __syncthreads_or(condition ? 1 : 0) != 0; }
  __device__ static unsigned read(const volatile unsigned& shared) { return shared; }
  __device__ static void increment(unsigned& shared) { ::atomicAdd(&shared, 1U); }
  __device__ static void yield() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
    __nanosleep(100);
#endif
  }
  __device__ static void raise(unsigned& shared, unsigned value) { ::atomicMax(&shared, value); }
};

template <class Plan, class Fold>
size_t resident_blocks() {
  checked_ptx_version();
  int processors = 0;
  int blocks = 0;
  cuda::check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, current_device()),
              "thrust_ext: failed to query the device");
  cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                  &blocks, reinterpret_cast<const void*>(&run_plan<Plan, Fold>), block_threads, 0),
              "thrust_ext: failed to query a kernel's occupancy");
  return larger(1, static_cast<size_t>(processors) * static_cast<size_t>(blocks));
}

}  // namespace cuda

template <class Fold, class... In>
struct folder<cuda::system, Fold, In...> {
  using result = typename Fold::result;
  static constexpr bool suits_functor = true;
  static constexpr bool takes_every_size = true;

  template <class Policy>
  static bool try_fold(const char* algorithm, Policy& policy, result& folded, size_t count, Fold& fold,
                       In... in) {
    constexpr bool is_known = Fold::traits::is_known;
    constexpr size_t element_bytes = total_stored_bytes<In...>;
    constexpr unsigned whole = cuda::fold_lane_elements(element_bytes, is_known);
    using plan_type = cuda::fold_plan<cuda::device_block, result, whole, In...>;
    // A lane gets a longer stretch than on stock only once every one has work: the functor may be heavy.
    const bool is_spread = !is_known && count < cuda::resident_threads() * whole;
    const unsigned lane_elements = is_spread ? cuda::min_fold_lane_elements : whole;
    const bool is_lone =
        cuda::fold_turns::needed_for(count, lane_elements) <= (is_known ? cuda::max_lone_block_turns : 1);
    // With more blocks than fit, a search would go far before the last had had their first turns, and
    // extremes would call the comparator more often.
    const size_t waves = !is_known && Fold::kind == fold_kind::sum ? cuda::unknown_count_waves : 1;
    const size_t max_blocks = is_lone ? 1 : waves * cuda::resident_blocks<plan_type, Fold>();
    const bool ramps = !is_known && Fold::kind == fold_kind::search && count > cuda::stock_search_interval;
    plan_type plan(
        {count, lane_elements, max_blocks, ramps ? cuda::first_turns::ramp : cuda::first_turns::full}, in...);
    detail::trace(algorithm, cuda::system::name, count * element_bytes, "fold");
    const cudaStream_t stream = cuda::stream_of(policy);  // NOLINT(misc-misplaced-const)
    folded = cuda::compute<result>(policy, plan.scratch_bytes(), [&](result* out, void* scratch) {
      plan.write_to(out, scratch);
      if (plan.blocks() != 1) {
        cuda::check(cudaMemsetAsync(scratch, 0, sizeof(cuda::fold_progress), stream),
                    "thrust_ext: cudaMemsetAsync failed");
      }
      cuda::launch(plan, stream, fold);
    });
    return true;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
