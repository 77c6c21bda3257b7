// What each thread of a contiguous map does.
#pragma once

#include <thrust_ext/system/cuda/select_tile.h>

#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class Out, class... In>
class map_plan {
 public:
  map_plan(const Out& out, size_t count, size_t rounds, const In&... in)
      : out_(out),
        in_(in...),
        count_(count),
        head_(cuda::head_of(out, count)),
        tile_elements_(static_cast<unsigned>(detail::smaller(rounds, max_tile_rounds<Out, In...>) *
                                             round_elements<Out, In...>)) {}

  // Elements that are less aligned than their size may never start a word.
  bool is_wide() const { return result_stage<Out, 0>::suits(detail::advanced(out_, head_)); }
  size_t blocks() const { return ceil_div(1 + ceil_div(count_ - head_, tile_elements_), block_warps); }

  template <class Memory, class Op>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Op& op) const {
    const tile work =
        tile_of(size_t{block} * block_warps + thread / warp_threads, head_, count_, tile_elements_);
    if (work.count != 0) {
      run(work, thread, memory, op, std::index_sequence_for<In...>{});
    }
  }

 private:
  template <class Memory, class Op, size_t... Input>
  THRUST_EXT_HOST_DEVICE void run(tile work, unsigned thread, Memory memory, Op& op,
                                  std::index_sequence<Input...> /*inputs*/) const {
    cuda::map_tile(detail::advanced(out_, work.begin), work.count, thread, memory, op,
                   detail::advanced(::cuda::std::get<Input>(in_), work.begin)...);
  }

  Out out_;
  ::cuda::std::tuple<In...> in_;
  size_t count_;
  size_t head_;
  unsigned tile_elements_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
