// The fold on CUDA: how many blocks and launches it has.
#pragma once

#include <thrust_ext/system/cuda/fold/kernel.h>
#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/memory/result.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

inline size_t resident_blocks(const void* kernel) {
  checked_ptx_version();
  int processors = 0;
  int blocks = 0;
  cuda::check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, current_device()),
              "thrust_ext: failed to query the device");
  cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block_threads, 0),
              "thrust_ext: failed to query a kernel's occupancy");
  return larger(1, static_cast<size_t>(processors) * static_cast<size_t>(blocks));
}

// An unknown functor may be heavy. So a lane gets more of its elements than on stock only if the range has
// several turns for every lane.
inline unsigned lane_elements_for(const fold_shape& fold, size_t count) {
  const unsigned whole = fold_lane_elements(fold.in.bytes, fold.functor.is_known);
  const bool is_spread =
      !fold.functor.is_known && count < min_unknown_lane_stretches * resident_threads() * whole;
  return is_spread ? min_fold_lane_elements : whole;
}

inline size_t max_blocks_for(const fold_shape& fold, size_t count, const void* kernel) {
  if (fold_turns::needed_for(count, lane_elements_for(fold, count)) <=
      (fold.functor.is_known ? max_lone_block_turns : 1)) {
    return 1;
  }
  // A search launches only the blocks that fit the GPU. With more, the running ones would search far past an
  // early match that lies in a waiting block.
  const size_t waves = fold.functor.is_known || fold.kind == fold_kind::search ? 1 : unknown_count_waves;
  return waves * cuda::resident_blocks(kernel);
}

// Launches a fold, in the memory of a call that may have other uses for it afterwards.
template <class Fold, class... In>
class fold_launcher {
 public:
  using result = typename Fold::result;

  explicit fold_launcher(size_t count)
      : max_blocks_(cuda::max_blocks_for(shape(), count, kernel::template address<plan_type, Fold>())) {}

  size_t scratch_bytes() const { return plan_type::scratch_bytes(max_blocks_); }

  template <class Policy>
  result run(call_memory<Policy>& memory, size_t count, Fold fold, In... in) const {
    if (max_blocks_ != 1) {
      cuda::check(cudaMemsetAsync(memory.scratch(), 0, sizeof(fold_progress), memory.stream()),
                  "thrust_ext: cudaMemsetAsync failed");
    }
    const auto fold_part = [&](size_t begin, size_t length) {
      plan_type plan({length, cuda::lane_elements_for(shape(), length), max_blocks_}, (in + begin)...);
      plan.write_to(memory.template result_place<result>(), memory.scratch());
      cuda::launch<kernel>(plan, memory.stream(), fold);
      result found{};
      memory.read(&found);
      return found;
    };
    if constexpr (Fold::kind == fold_kind::search) {
      const size_t in_intervals =
          (Fold::traits::is_known ? 1 : unknown_search_intervals) * stock_search_interval;
      for (size_t begin = 0, length = 0; begin != count; begin += length) {
        length = smaller(count - begin, begin < in_intervals ? stock_search_interval : count);
        if (const size_t found = fold_part(begin, length); found != Fold::none) {
          return begin + found;
        }
      }
      return Fold::none;
    } else {
      return fold_part(0, count);
    }
  }

 private:
  static fold_shape shape() {
    constexpr fold_shape copy = shape_of_fold<Fold, In...>;
    return copy;
  }

  using plan_type =
      fold_plan<device_block, result,
                cuda::fold_lane_elements(total_stored_bytes<In...>, Fold::traits::is_known), In...>;
  using kernel =
      std::conditional_t<Fold::kind == fold_kind::search, search_kernel,
                         std::conditional_t<Fold::kind == fold_kind::sum, sum_kernel, extremes_kernel>>;

  size_t max_blocks_;
};

template <class Policy, class Fold, class... In>
outcome fold_on(system /*system*/, Policy& policy, typename Fold::result& found, size_t count, Fold fold,
                In... in) {
  constexpr bool needs_short_range = cuda::gains_only_when_short(shape_of_fold<Fold, In...>);
  if (needs_short_range && count > stock_search_interval) {
    return declined(reason::as_fast);
  }
  const fold_launcher<Fold, In...> launcher(count);
  call_memory<Policy> memory(policy, sizeof(found), launcher.scratch_bytes());
  found = launcher.run(memory, count, fold, in...);
  return done("fold");
}

}  // namespace detail::cuda

namespace detail {
using cuda::fold_on;
}  // namespace detail
THRUST_EXT_NAMESPACE_END
