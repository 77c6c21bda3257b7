// Which elements a block of a fold takes in each of its turns.
#pragma once

#include <thrust_ext/system/cuda/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Turns follow one another along the range, and the blocks take them in rounds.
class fold_turns {
 public:
  fold_turns(size_t count, unsigned lane_elements, size_t max_blocks)
      : count_(count),
        lane_elements_(lane_elements),
        blocks_(static_cast<unsigned>(smaller(needed_for(count, lane_elements), max_blocks))),
        inner_end_(
            static_cast<unsigned>((count - smaller(count, max_word_bytes)) / begin_of(1, lane_elements))) {}

  static size_t needed_for(size_t count, unsigned lane_elements) {
    return ceil_div(count, begin_of(1, lane_elements));
  }

  THRUST_EXT_HOST_DEVICE static size_t begin_of(unsigned turn, unsigned lane_elements) {
    return size_t{turn} * (block_threads * lane_elements);
  }

  THRUST_EXT_HOST_DEVICE size_t count() const { return count_; }
  THRUST_EXT_HOST_DEVICE unsigned lane_elements() const { return lane_elements_; }
  THRUST_EXT_HOST_DEVICE unsigned blocks() const { return blocks_; }

  // The words that cover a tile may reach outside it, so an inner turn has room on both sides.
  THRUST_EXT_HOST_DEVICE bool is_inner(unsigned turn) const { return turn != 0 && turn < inner_end_; }

 private:
  size_t count_;
  unsigned lane_elements_;
  unsigned blocks_;
  unsigned inner_end_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
