// How the blocks of a fold tell one another where they are, and when to stop.
#pragma once

#include <thrust_ext/system/cuda/fold_turns.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// What the blocks share. It starts as zeros, and their results follow it.
struct alignas(body_alignment_bytes) fold_progress {
  // The complement of the first turn known to have made later ones useless.
  unsigned final_turn_complement;
  unsigned started_blocks;
  unsigned ended_blocks;
  alignas(body_alignment_bytes) unsigned arrivals[max_checkpoints];
};

// Stops a block once its later turns cannot matter, and keeps it near the others until then. The GPU favours
// its oldest blocks: with a heavy predicate they would cross the whole range while a young one held the
// match.
template <class Block, bool KeepsPace>
class fold_pace {
 public:
  THRUST_EXT_HOST_DEVICE fold_pace(const fold_turns& turns, fold_progress* progress, unsigned thread)
      : turns_(turns), progress_(progress), reports_(thread == 0 && turns.blocks() != 1) {
    if (KeepsPace && reports_) {
      Block::increment(progress_->started_blocks);
    }
  }

  // Every thread of the block gets the same answer.
  THRUST_EXT_HOST_DEVICE bool stops_after(unsigned turn, bool is_final) {
    if (Block::any(is_final)) {
      if (reports_) {
        Block::raise(progress_->final_turn_complement, ~turn);
      }
      return true;
    }
    if constexpr (KeepsPace) {
      if (reports_ && turn >= checkpoint_turn_ && checkpoint_ != max_checkpoints) {
        pass_checkpoint(turn);
      }
    }
    return Block::any(reports_ && ~Block::read(progress_->final_turn_complement) < turn + turns_.blocks());
  }

 private:
  // Only blocks that have started are waited for: the others may need this one's room on the GPU.
  THRUST_EXT_HOST_DEVICE void pass_checkpoint(unsigned turn) {
    Block::increment(progress_->arrivals[checkpoint_]);
    const unsigned lag = turns_.is_in_step(turn) ? 0 : 1;
    if (checkpoint_ >= lag && turns_.has_next(turn)) {
      while (Block::read(progress_->arrivals[checkpoint_ - lag]) < Block::read(progress_->started_blocks) &&
             Block::read(progress_->final_turn_complement) == 0) {
        Block::yield();
      }
    }
    ++checkpoint_;
    const unsigned rounds = turn / turns_.blocks() + 1;
    checkpoint_turn_ = (rounds + rounds / rounds_per_checkpoint_growth) * turns_.blocks();
  }

  const fold_turns& turns_;
  fold_progress* progress_;
  bool reports_;
  unsigned checkpoint_ = 0;
  unsigned checkpoint_turn_ = 0;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
