// What each thread of a fold does.
//
// The blocks take turns along the range, and each warp takes a tile of a turn. Every block then leaves its
// result in memory, and the last to end combines them.
#pragma once

#include <thrust_ext/system/cuda/fold_tile.h>
#include <thrust_ext/system/cuda/fold_turns.h>

#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// What the blocks share. It starts as zeros, and a launch that finds nothing leaves it so. The blocks'
// results follow it.
struct alignas(body_alignment_bytes) fold_progress {
  // The earliest turn that has found what makes later turns useless. It is stored inverted, so that zero
  // means none and `atomicMax` keeps the earliest.
  unsigned final_turn_complement;
  unsigned ended_blocks;
};

// `Block` has what the threads of a block do together, so that tests can stand in for it.
template <class Block, class Result, unsigned WholeLaneElements, class... In>
class fold_plan {
 public:
  explicit fold_plan(const fold_turns& turns, In... in) : in_(in...), turns_(turns) {}

  THRUST_EXT_HOST_DEVICE unsigned blocks() const { return turns_.blocks(); }
  static size_t scratch_bytes(size_t blocks) { return sizeof(fold_progress) + blocks * sizeof(Result); }

  void write_to(Result* out, void* scratch) {
    out_ = out;
    progress_ = static_cast<fold_progress*>(scratch);
  }

  template <class Memory, class Fold>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Fold& fold) const {
    run(block, thread, memory, fold, std::index_sequence_for<In...>{});
  }

 private:
  template <class Memory, class Fold, size_t... Input>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Fold& fold,
                                  std::index_sequence<Input...> /*inputs*/) const {
    const auto combiner = [&](const Result& a, const Result& b) { return fold.combine(a, b); };
    Result total = Block::combine(thread, block_threads, combiner, [&](unsigned each) {
      return take_turns(block, each, memory, fold, ::cuda::std::get<Input>(in_)...);
    });
    if (blocks() != 1) {
      auto* const partials = reinterpret_cast<Result*>(progress_ + 1);
      if (thread == 0) {
        partials[block] = total;
      }
      if (!Block::ends_last(thread, progress_->ended_blocks, blocks())) {
        return;
      }
      total = Block::combine(thread, block_threads, combiner, [&](unsigned each) {
        Result result = fold.start(::cuda::std::get<Input>(in_)...);
        for (unsigned other = each; other < blocks(); other += block_threads) {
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
                                           In... in) const {
    using tiles = fold_tile<Fold, WholeLaneElements, In...>;
    const unsigned warp = thread / warp_threads;
    Result result = fold.start(in...);
    // `take()` does one turn. Returns whether the block's later turns cannot matter, which all threads agree
    // on.
    const auto is_last = [&](unsigned turn, const auto& take) {
      if constexpr (Fold::may_stop) {
        const bool reports = thread == 0 && blocks() != 1;
        // Asking before the turn hides the wait for the answer.
        const unsigned final_turn = ~(reports ? Block::read(progress_->final_turn_complement) : 0);
        take();
        if (!Block::any(Fold::is_final(result) || final_turn < turn + blocks())) {
          return false;
        }
        if (Block::any(Fold::is_final(result)) && reports) {
          Block::raise(progress_->final_turn_complement, ~turn);
        }
        return true;
      } else {
        take();
        return false;
      }
    };
    for (unsigned turn = block;; turn += blocks()) {
      for (; turns_.lane_elements() == WholeLaneElements && turns_.is_inner(turn); turn += blocks()) {
        const size_t begin = fold_turns::begin_of(turn, WholeLaneElements) + warp * tiles::whole_elements;
        if (is_last(turn, [&] { tiles::take_whole(result, begin, thread, memory, fold, (in + begin)...); })) {
          return result;
        }
      }
      const size_t turn_begin = fold_turns::begin_of(turn, turns_.lane_elements());
      const auto take_part = [&] {
        const unsigned tile_elements = warp_threads * turns_.lane_elements();
        if (const size_t begin = turn_begin + warp * tile_elements; begin < turns_.count()) {
          tiles::take_part(result, begin,
                           static_cast<unsigned>(smaller(tile_elements, turns_.count() - begin)), thread,
                           memory, fold, (in + begin)...);
        }
      };
      if (turn_begin >= turns_.count() || is_last(turn, take_part)) {
        return result;
      }
    }
  }

  ::cuda::std::tuple<In...> in_;
  fold_turns turns_;
  Result* out_ = nullptr;
  fold_progress* progress_ = nullptr;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
