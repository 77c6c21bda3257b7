// The fold on CUDA: how a block works together, and how many blocks there are.
#pragma once

#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cuda/fold_kernel.h>
#include <thrust_ext/system/cuda/result.h>

#include <chrono>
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
      is_last = ::atomicInc(&ended_blocks, blocks - 1) == blocks - 1;  // The last wraps it to zero.
      __threadfence();
    }
    return any(is_last);
  }

  __device__ static bool any(bool condition) { return __syncthreads_or(condition ? 1 : 0) != 0; }
  __device__ static unsigned read(const volatile unsigned& shared) { return shared; }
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
  static constexpr bool is_known = Fold::traits::is_known;
  static constexpr bool is_search = Fold::kind == fold_kind::search;
  // Stock then needs fewer launches for a long search than we do, and stops sooner in a heavy predicate.
  static constexpr bool has_quick_rival = is_search && stock_searches_in_one_launch;
  // It is several times slower than the memory only where it compares bytes with bytes.
  static constexpr bool compares_bytes = widest_stored_bytes<In...> == 1 && sizeof...(In) + Fold::reach == 2;
  // Without fetching ahead, which an unknown functor of a zip forbids, a count gains nothing.
  static constexpr bool suits_functor =
      is_known || (is_search ? !has_quick_rival : ((footprint_of<In>.runs <= 1) && ...));
  static constexpr bool takes_every_size = !has_quick_rival || compares_bytes;

  template <class Policy>
  static bool try_fold(const char* algorithm, Policy& policy, result& folded, size_t count, Fold& fold,
                       In... in) {
    if (!takes_every_size && count > cuda::stock_search_interval) {
      return false;
    }
    const size_t max_blocks = max_blocks_for(count);
    cuda::call_memory<Policy> memory(policy, sizeof(result), plan_type::scratch_bytes(max_blocks));
    detail::trace(algorithm, cuda::system::name, count * element_bytes, "fold");
    const cudaStream_t stream = cuda::stream_of(policy);  // NOLINT(misc-misplaced-const)
    if (max_blocks != 1) {
      cuda::check(cudaMemsetAsync(memory.scratch(), 0, sizeof(cuda::fold_progress), stream),
                  "thrust_ext: cudaMemsetAsync failed");
    }
    const auto fold_part = [&](size_t begin, size_t length) {
      plan_type plan({length, lane_elements_for(length), max_blocks}, (in + begin)...);
      plan.write_to(memory.template result_place<result>(), memory.scratch());
      cuda::launch(plan, stream, fold);
      return memory.template read<result>();
    };
    if constexpr (is_search) {
      folded = search_in_growing_launches(count, fold_part);
    } else {
      folded = fold_part(0, count);
    }
    return true;
  }

 private:
  static constexpr size_t element_bytes = total_stored_bytes<In...>;
  static constexpr unsigned whole = cuda::fold_lane_elements(element_bytes, is_known);
  using plan_type = cuda::fold_plan<cuda::device_block, result, whole, In...>;

  // A lane gets a longer stretch than on stock only once every one has a few: the functor may be heavy.
  static unsigned lane_elements_for(size_t count) {
    const bool is_spread =
        !is_known && count < cuda::min_unknown_lane_stretches * cuda::resident_threads() * whole;
    return is_spread ? cuda::min_fold_lane_elements : whole;
  }

  static size_t max_blocks_for(size_t count) {
    const size_t turns = cuda::fold_turns::needed_for(count, lane_elements_for(count));
    if (turns <= (is_known ? cuda::max_lone_block_turns : 1)) {
      return 1;
    }
    // With more blocks than fit, a search would go far before the last had had their first turns.
    const size_t waves = is_known || is_search ? 1 : cuda::unknown_count_waves;
    return waves * cuda::resident_blocks<plan_type, Fold>();
  }

  template <class SearchPart>
  static size_t search_in_growing_launches(size_t count, const SearchPart& search_part) {
    for (size_t begin = 0, length = cuda::stock_search_interval; begin != count;) {
      length = smaller(length, count - begin);
      const auto start = std::chrono::steady_clock::now();
      if (const size_t found = search_part(begin, length); found != Fold::none) {
        return begin + found;
      }
      const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
      begin += length;
      length = cuda::next_search_elements(begin, length, static_cast<size_t>(taken.count()));
    }
    return Fold::none;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
