// How a fold is launched on CUDA: our kernel for searches, counts and extremes, and CUB's for sums.
#pragma once

#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/system/cuda/detail/dispatch.h>
#include <thrust/zip_function.h>
#include <thrust_ext/system/cuda/fold/kernel.h>
#include <thrust_ext/system/cuda/memory/result.h>
#include <cub/device/device_reduce.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// An unknown predicate may take longer on some parts of the range. A count launches this many times the
// blocks that fit the GPU, so that the waiting ones even that out.
inline constexpr size_t unknown_count_waves = 4;
inline constexpr size_t min_unknown_lane_stretches = 4;
// Before CCCL 3.3, stock searches this many elements at a time.
inline constexpr size_t stock_search_interval = size_t{1} << 20;
// One launch looks at a few million elements past a match. That costs a heavy predicate little only after
// this many intervals.
inline constexpr size_t unknown_search_intervals = 32;
// One block takes this many turns of a known functor in the time that several need to combine their results.
inline constexpr size_t max_lone_block_turns = 2;

// CUB's second launch shows in a sum of up to this many bytes.
inline constexpr size_t max_one_launch_sum_bytes = size_t{8} << 20;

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
  result run(call_memory<Policy>& memory, scratch_use afterwards, size_t count, Fold fold, In... in) const {
    const auto fold_part = [&](size_t begin, size_t length) {
      plan_type plan({length, cuda::lane_elements_for(shape(), length), max_blocks_}, (in + begin)...);
      auto* const out = memory.template result_place<result>();
      plan.write_to(out, plan.blocks() == 1 ? nullptr : memory.counters(sizeof(fold_progress)),
                    memory.scratch());
      cuda::launch<kernel>(plan, memory.stream(), fold);
      result found{};
      memory.read(&found, begin + length == count ? afterwards : scratch_use::goes_on);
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

template <class Call>
struct folds : Call {
  static constexpr bool is_search = Call::shape.kind == fold_kind::search;
  // From CCCL 3.3 on, stock needs fewer launches for a long search than we do, and stops sooner in a heavy
  // predicate. A count gains nothing without fetching ahead, which an unknown functor of a zip forbids.
  static constexpr bool takes_any_functor =
      is_search ? !stock_searches_in_one_launch : !Call::shape.has_zipped_input;
  static constexpr verdict gain =
      Call::shape.functor.is_known || takes_any_functor ? take() : leave(reason::functor);

  template <class Fold, class... In>
  static reason why_not_now(size_t count, const Fold& /*fold*/, const In&... in) {
    if (is_search && stock_searches_in_one_launch && count > stock_search_interval) {
      return reason::as_fast;
    }
    return detail::unless(cuda::are_in_device_memory(in...), reason::memory);
  }

  template <class Policy, class Fold, class... In>
  static const char* run(Policy& policy, typename Fold::result& found, size_t count, Fold fold, In... in) {
    const fold_launcher<Fold, In...> launcher(count);
    call_memory<Policy> memory(policy, sizeof(found), launcher.scratch_bytes());
    found = launcher.run(memory, scratch_use::is_over, count, fold, in...);
    return "fold";
  }
};

// `call(scratch, scratch_bytes, out, count, stream)` is one of CUB's, which only sizes a null scratch.
template <class Policy, class T, class Call>
void run_cub(Policy& policy, std::ptrdiff_t count, T& result, const Call& call) {
  const cudaStream_t stream = cuda::stream_of(policy);  // NOLINT(misc-misplaced-const)
  size_t scratch_bytes = 0;
  const auto dispatch = [&](T* out, void* scratch) {
    cudaError_t status = cudaSuccess;
    THRUST_INDEX_TYPE_DISPATCH(status, call, count, (scratch, scratch_bytes, out, count_fixed, stream));
    cuda::check(status, "thrust_ext: failed to start a reduction");
  };
  dispatch(nullptr, nullptr);
  call_memory<Policy> memory(policy, sizeof(T), scratch_bytes);
  dispatch(memory.template result_place<T>(), memory.scratch());
  memory.read(__builtin_addressof(result), scratch_use::is_over);
}

template <class T>
struct integer_sum {
  using traits = own_fold_traits;
  // It wraps round as stock's sum does, in any order.
  using result = std::make_unsigned_t<T>;
  static constexpr fold_kind kind = fold_kind::sum;
  static constexpr bool may_stop = false;

  template <class Term>
  THRUST_EXT_HOST_DEVICE static result start(const Term* /*terms*/) {
    return 0;
  }
  THRUST_EXT_HOST_DEVICE static result combine(result a, result b) { return a + b; }

  template <class Stretch, class Term>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take(result& total, Stretch part,
                                                            const Term* terms) const {
    for (unsigned i = 0; i < part.size(); ++i) {
      total += static_cast<result>(terms[Stretch::offset(i)]);
    }
  }
};

// CUB gets the very arguments that stock gives it, so every bit of a sum is stock's. A plain reduction has no
// functor for its terms.
template <class T, bool IsPlain, size_t ElementBytes>
struct reductions {
  static constexpr size_t element_bytes = ElementBytes;
  static constexpr verdict gain = fits_result_page<T> ? take() : leave(reason::element);

  template <class... Operands>
  static reason why_not_now(size_t /*count*/, const Operands&... /*operands*/) {
    return reason::none;
  }

  // `total` holds the initial value, and then the result.
  template <class Policy, class Combine, class Term, class... Inputs>
  static const char* run(Policy& policy, T& total, size_t count, Combine combine, [[maybe_unused]] Term term,
                         Inputs... inputs) {
    using reduction = CUB_NS_QUALIFIER::DeviceReduce;
    const auto call = [&](void* scratch, size_t& bytes, T* out, auto items, cudaStream_t stream) {
      if constexpr (IsPlain) {
        return reduction::Reduce(scratch, bytes, inputs..., out, items, combine, total, stream);
      } else if constexpr (sizeof...(Inputs) == 1) {
        return reduction::TransformReduce(scratch, bytes, inputs..., out, items, combine, term, total,
                                          stream);
      } else {
        const auto products = thrust::make_transform_iterator(thrust::make_zip_iterator(inputs...),
                                                              thrust::make_zip_function(term));
        return reduction::Reduce(scratch, bytes, products, out, items, combine, total, stream);
      }
    };
    cuda::run_cub(policy, static_cast<std::ptrdiff_t>(count), total, call);
    return "cub";
  }
};

// A plain sum of integers has the same bits in any order, so a short one is our fold's single launch.
template <class T, class Term>
struct integer_sums : reductions<T, true, sizeof(Term)> {
  template <class Policy, class Combine, class Input>
  static const char* run(Policy& policy, T& total, size_t count, Combine combine, Input input,
                         const Term* terms) {
    if (count > max_one_launch_sum_bytes / sizeof(Term) || !cuda::is_in_device_memory(terms)) {
      return integer_sums::reductions::run(policy, total, count, combine, nullptr, input);
    }
    using fold = integer_sum<T>;
    const fold_launcher<fold, const Term*> launcher(count);
    call_memory<Policy> memory(policy, sizeof(T), launcher.scratch_bytes());
    total = static_cast<T>(static_cast<typename fold::result>(total) +
                           launcher.run(memory, scratch_use::is_over, count, fold{}, terms));
    return "fold";
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
