// What each thread of a fold does.
//
// The blocks take turns along the range, and each warp takes a tile of a turn. Every block then leaves its
// result in memory, and the last to end combines them.
#pragma once

#include <thrust_ext/system/cuda/fold_tile.h>

#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// What the blocks share. It starts as zeros, and their results follow it.
struct alignas(body_alignment_bytes) fold_progress {
  // The complement of the first turn known to have made later ones useless.
  unsigned final_turn_complement;
  unsigned ended_blocks;
};

// `Block` has what the threads of a block do together, so that tests can stand in for it.
template <class Block, class Result, unsigned WholeLaneElements, class... T>
class fold_plan {
 public:
  fold_plan(size_t count, unsigned lane_elements, T*... in)
      : in_(in...),
        count_(count),
        lane_elements_(lane_elements),
        turns_(static_cast<unsigned>(ceil_div(count, size_t{block_threads} * lane_elements))) {
    // The words that cover a tile may reach outside it, so the first turn and the last are never whole.
    const size_t whole_turns = (count - smaller(count, max_word_bytes)) / whole_turn_elements;
    inner_turns_ = lane_elements == WholeLaneElements ? static_cast<unsigned>(larger(whole_turns, 1) - 1) : 0;
  }

  size_t turns() const { return turns_; }
  size_t blocks() const { return blocks_; }
  size_t scratch_bytes() const { return blocks_ == 1 ? 0 : sizeof(fold_progress) + blocks_ * sizeof(Result); }

  void limit_blocks(size_t most) { blocks_ = static_cast<unsigned>(smaller(turns_, most)); }
  void write_to(Result* out, void* scratch) {
    out_ = out;
    progress_ = static_cast<fold_progress*>(scratch);
  }

  template <class Memory, class Fold>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Fold& fold) const {
    run(block, thread, memory, fold, std::index_sequence_for<T...>{});
  }

 private:
  static constexpr unsigned whole_turn_elements = block_threads * WholeLaneElements;

  template <class Memory, class Fold, size_t... Input>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Fold& fold,
                                  std::index_sequence<Input...> /*inputs*/) const {
    Result total = Block::combine(thread, fold, [&](unsigned each) {
      return take_turns(block, each, memory, fold, ::cuda::std::get<Input>(in_)...);
    });
    if (blocks_ != 1) {
      auto* const partials = reinterpret_cast<Result*>(progress_ + 1);
      if (thread == 0) {
        partials[block] = total;
      }
      if (!Block::ends_last(thread, progress_->ended_blocks, blocks_)) {
        return;
      }
      total = Block::combine(thread, fold, [&](unsigned each) {
        Result result = fold.start(::cuda::std::get<Input>(in_)...);
        for (unsigned other = each; other < blocks_; other += block_threads) {
          result = fold.combine(result, partials[other]);
        }
        return result;
      });
    }
    if (thread == 0) {
      *out_ = total;
    }
  }

  // The edges have loops of their own, which keeps their arithmetic and registers out of the inner one.
  template <class Memory, class Fold>
  THRUST_EXT_HOST_DEVICE Result take_turns(unsigned block, unsigned thread, Memory memory, Fold& fold,
                                           T*... in) const {
    using tiles = fold_tile<Fold, WholeLaneElements, T...>;
    const unsigned warp = thread / warp_threads;
    Result result = fold.start(in...);
    const auto stops_after = [&](unsigned turn) {
      return Fold::may_stop && agrees_to_stop(turn, thread, Fold::is_final(result));
    };
    for (unsigned turn = block; turn < turns_;) {
      if (turn - 1 < inner_turns_) {
        do {
          const size_t begin = size_t{turn} * whole_turn_elements + warp * tiles::whole_elements;
          tiles::take_whole(result, begin, thread, memory, fold, (in + begin)...);
          if (stops_after(turn)) {
            return result;
          }
          turn += blocks_;
        } while (turn <= inner_turns_);
      } else {
        const unsigned tile_elements = warp_threads * lane_elements_;
        if (const size_t begin = (size_t{turn} * block_warps + warp) * tile_elements; begin < count_) {
          tiles::take_part(result, begin, static_cast<unsigned>(smaller(tile_elements, count_ - begin)),
                           thread, memory, fold, (in + begin)...);
        }
        if (stops_after(turn)) {
          return result;
        }
        turn += blocks_;
      }
    }
    return result;
  }

  // Every thread of the block gets the same answer.
  THRUST_EXT_HOST_DEVICE bool agrees_to_stop(unsigned turn, unsigned thread, bool is_final) const {
    const bool reports = thread == 0 && blocks_ != 1;
    if (!Block::any(is_final ||
                    (reports && ~Block::read(progress_->final_turn_complement) < turn + blocks_))) {
      return false;
    }
    if (Block::any(is_final) && reports) {
      Block::raise(progress_->final_turn_complement, ~turn);
    }
    return true;
  }

  ::cuda::std::tuple<T*...> in_;
  size_t count_;
  unsigned lane_elements_;
  unsigned turns_;
  unsigned inner_turns_;  // Those from 1 to this are whole.
  unsigned blocks_ = 1;
  Result* out_ = nullptr;
  fold_progress* progress_ = nullptr;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
