// What each thread of a map does whose one input is reached through indices.
//
// With indices that lie far apart, which lines the cache still holds depends on the order of the loads, and
// no order suits every stride. So a block has the elements that it has on stock, and keeps stock's order
// unless its first indices lie close together.
#pragma once

#include <thrust_ext/system/cuda/map/kernel.h>
#include <cuda/std/bit>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class Out, class In>
class gather_plan {
 public:
  gather_plan(Out out, size_t count, const In& in)
      : out_(out),
        in_(in),
        count_(count),
        head_(cuda::head_of(out, count)),
        block_elements_(
            block_threads *
            static_cast<unsigned>(detail::larger(
                1, detail::smaller(detail::ceil_div(stock_gather_lane_bytes, footprint_of<In>.indirect_bytes),
                                   count / resident_threads())))) {}

  bool is_wide() const { return detail::address_of(out_ + head_) % max_word_bytes == 0; }
  size_t blocks() const { return 1 + ceil_div(count_ - head_, block_elements_); }

  template <class Memory, class Op>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Op& op) const {
    const tile work = tile_of(block, head_, count_, block_elements_);
    const Out out = out_ + work.begin;
    const In in = in_ + work.begin;
    if (work.count >= warp_threads && starts_nearby(in, thread % warp_threads, memory)) {
      constexpr unsigned round = round_elements<Out, In>;
      THRUST_EXT_NO_UNROLL
      for (unsigned begin = thread / warp_threads * round; begin < work.count; begin += block_warps * round) {
        cuda::map_tile(out + begin, static_cast<unsigned>(smaller(round, work.count - begin)), thread, memory,
                       op, in + begin);
      }
    } else {
      THRUST_EXT_NO_UNROLL
      for (unsigned i = thread; i < work.count; i += block_threads) {
        detail::map_element(i, out, op, in);
      }
    }
  }

 private:
  // Every warp of the block looks at the same indices, so all agree.
  template <class Memory>
  THRUST_EXT_HOST_DEVICE static bool starts_nearby(const In& in, unsigned lane, Memory memory) {
    bool is_near = false;
    detail::for_each_run(in, [&](auto indices) {
      if constexpr (std::is_integral_v<typename decltype(indices)::element>) {
        constexpr size_t reach = max_nearby_bytes / footprint_of<In>.indirect_bytes;
        is_near =
            static_cast<size_t>(*indices.at(lane)) - static_cast<size_t>(*indices.first) + reach <= 2 * reach;
      }
    });
    return ::cuda::std::popcount(memory.lanes_where(is_near)) > int{warp_threads / 2};
  }

  Out out_;
  In in_;
  size_t count_;
  size_t head_;
  unsigned block_elements_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
