// Which elements a block of a fold takes in each of its turns.
#pragma once

#include <thrust_ext/system/cuda/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// With a ramp, the first turns are short. Every block then has a few of each length, which doubles until it
// is the full one.
enum class first_turns : std::uint8_t { full, ramp };

struct turn_extent {
  size_t begin;
  unsigned lane_elements;
};

// Turns follow one another along the range, and the blocks take them in rounds.
class fold_turns {
 public:
  fold_turns(size_t count, unsigned lane_elements, size_t max_blocks, first_turns start)
      : count_(count),
        lane_elements_(lane_elements),
        blocks_(static_cast<unsigned>(smaller(needed_for(count, lane_elements), max_blocks))) {
    size_t ramp_elements = 0;
    for (unsigned length = min_ramp_lane_elements; start == first_turns::ramp && length < lane_elements;
         length *= 2) {
      ramp_turns_ += ramp_turns_per_length * blocks_;
      ramp_elements += size_t{ramp_turns_per_length} * blocks_ * block_threads * length;
    }
    origin_ = ramp_elements - size_t{ramp_turns_} * block_threads * lane_elements;  // It may wrap.

    // The words that cover a tile may reach outside it, so an inner turn has room on both sides.
    first_inner_ = static_cast<unsigned>(larger(1, ramp_turns_));
    const size_t rest = count - smaller(count, ramp_elements + max_word_bytes);
    inner_end_ = ramp_turns_ + static_cast<unsigned>(rest / (size_t{block_threads} * lane_elements));
  }

  static size_t needed_for(size_t count, unsigned lane_elements) {
    return ceil_div(count, size_t{block_threads} * lane_elements);
  }

  THRUST_EXT_HOST_DEVICE size_t count() const { return count_; }
  THRUST_EXT_HOST_DEVICE unsigned blocks() const { return blocks_; }

  THRUST_EXT_HOST_DEVICE bool is_inner(unsigned turn, unsigned lane_elements) const {
    return lane_elements == lane_elements_ && turn >= first_inner_ && is_before_inner_end(turn);
  }
  THRUST_EXT_HOST_DEVICE bool is_before_inner_end(unsigned turn) const { return turn < inner_end_; }

  // If so, every block has a turn in this one's round.
  THRUST_EXT_HOST_DEVICE bool has_next(unsigned turn) const {
    return extent_of(turn + blocks_).begin < count_;
  }

  // During the ramp and a little after, no block starts a round before all have ended the last.
  THRUST_EXT_HOST_DEVICE bool is_in_step(unsigned turn) const { return turn < ramp_turns_ / 2 * 3; }

  // For a turn after the ramp.
  THRUST_EXT_HOST_DEVICE size_t begin_of(unsigned turn, unsigned lane_elements) const {
    return origin_ + size_t{turn} * (block_threads * lane_elements);
  }

  THRUST_EXT_HOST_DEVICE turn_extent extent_of(unsigned turn) const {
    if (turn >= ramp_turns_) {
      return {begin_of(turn, lane_elements_), lane_elements_};
    }
    const unsigned turns_per_length = ramp_turns_per_length * blocks_;
    const unsigned length = min_ramp_lane_elements << (turn / turns_per_length);
    const size_t lane_begin =
        size_t{turns_per_length} * (length - min_ramp_lane_elements) + turn % turns_per_length * length;
    return {lane_begin * block_threads, length};
  }

 private:
  size_t count_;
  size_t origin_;
  unsigned lane_elements_;
  unsigned blocks_;
  unsigned ramp_turns_ = 0;
  unsigned first_inner_;
  unsigned inner_end_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
