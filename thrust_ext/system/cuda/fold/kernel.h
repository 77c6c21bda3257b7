// What each thread of a fold does.
//
// The blocks take turns along the range, and each warp takes a tile of a turn. Every block then leaves its
// result in memory, and the last to end combines them.
#pragma once

#include <thrust_ext/detail/folds.h>
#include <thrust_ext/system/cuda/map/kernel.h>
#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Stock's count gives a lane this many elements.
inline constexpr unsigned min_fold_lane_elements = 8;

// How many elements a lane of a fold takes in one turn. A sector's worth keeps the memory busy. Two sectors
// spread the cost of a tile further, but would take cache that an unknown functor may need.
THRUST_EXT_HOST_DEVICE constexpr unsigned fold_lane_elements(size_t element_bytes, bool is_known) {
  return static_cast<unsigned>(
      larger(min_fold_lane_elements, (is_known ? 2 : 1) * sector_bytes / element_bytes / 8 * 8));
}

// Elements up to this size are brought into the first cache together. Larger ones fill whole lines without
// help.
inline constexpr size_t max_touched_fold_bytes = 3;

// Turns follow one another along the range, and the blocks take them in rounds.
class fold_turns {
 public:
  fold_turns(size_t count, unsigned lane_elements, size_t max_blocks)
      : count_(count),
        lane_elements_(lane_elements),
        blocks_(static_cast<unsigned>(smaller(needed_for(count, lane_elements), max_blocks))),
        whole_turns_(static_cast<unsigned>(count / begin_of(1, lane_elements))) {}

  static size_t needed_for(size_t count, unsigned lane_elements) {
    return ceil_div(count, begin_of(1, lane_elements));
  }

  THRUST_EXT_HOST_DEVICE static size_t begin_of(unsigned turn, unsigned lane_elements) {
    return size_t{turn} * (block_threads * lane_elements);
  }

  THRUST_EXT_HOST_DEVICE size_t count() const { return count_; }
  THRUST_EXT_HOST_DEVICE unsigned lane_elements() const { return lane_elements_; }
  THRUST_EXT_HOST_DEVICE unsigned blocks() const { return blocks_; }

  THRUST_EXT_HOST_DEVICE bool is_whole(unsigned turn) const { return turn < whole_turns_; }

 private:
  size_t count_;
  unsigned lane_elements_;
  unsigned blocks_;
  unsigned whole_turns_;
};

template <class Fold, unsigned LaneElements, class... In>
class fold_tile {
 public:
  static constexpr unsigned whole_elements = warp_threads * LaneElements;
  static_assert(whole_elements <= max_lane_offset);

  template <class Memory>
  THRUST_EXT_HOST_DEVICE static void take_whole(typename Fold::result& result, size_t begin, unsigned thread,
                                                Memory memory, Fold& fold, In... tile) {
    const unsigned lane = thread % warp_threads;
    if constexpr (element_bytes <= max_touched_fold_bytes && reads_every_run) {
      touch(whole_elements, thread, memory, tile...);
    }
    fold.take(result, stretch<LaneElements, warp_threads>{begin + lane}, (tile + lane)...);
  }

  // `count` is not zero.
  template <class Memory>
  THRUST_EXT_HOST_DEVICE static void take_part(typename Fold::result& result, size_t begin, unsigned count,
                                               unsigned thread, Memory memory, Fold& fold, In... tile) {
    if constexpr (element_bytes <= max_word_bytes && reads_every_run) {
      touch(count, thread, memory, tile...);
    }
    if (const unsigned lane = thread % warp_threads; lane < count) {
      fold.take(result, stretch<0, warp_threads>{begin + lane, (count - lane - 1) / warp_threads + 1},
                (tile + lane)...);
    }
  }

 private:
  static constexpr size_t element_bytes = total_stored_bytes<In...>;
  // An unknown functor may look at only one part of a zip.
  static constexpr bool reads_every_run = Fold::traits::is_known || ((footprint_of<In>.runs <= 1) && ...);

  template <class Memory>
  THRUST_EXT_HOST_DEVICE static void touch(unsigned count, unsigned thread, Memory memory, In... tile) {
    memory.await_lanes();
    memory.each_lane(thread, [&](unsigned lane) {
      // This store keeps the loads, and waits for them.
      static_cast<volatile byte*>(
          memory.template shared<block_threads>())[thread - thread % warp_threads + lane] =
          (cuda::touch_sectors<whole_elements>(tile, count, lane, memory) | ...);
    });
  }
};

// What the blocks share. It starts as zeros, and each launch leaves it so.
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

  // The scratch has room for `progress` at its start, but that may lie elsewhere.
  void write_to(Result* out, void* progress, void* scratch) {
    out_ = out;
    progress_ = static_cast<fold_progress*>(progress);
    partials_ = reinterpret_cast<Result*>(static_cast<fold_progress*>(scratch) + 1);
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
      if (thread == 0) {
        partials_[block] = total;
      }
      if (!Block::ends_last(thread, progress_->ended_blocks, blocks())) {
        return;
      }
      if (Fold::may_stop && thread == 0) {
        progress_->final_turn_complement = 0;
      }
      total = Block::combine(thread, block_threads, combiner, [&](unsigned each) {
        Result result = fold.start(::cuda::std::get<Input>(in_)...);
        for (unsigned other = each; other < blocks(); other += block_threads) {
          result = fold.combine(result, partials_[other]);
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
      for (; turns_.lane_elements() == WholeLaneElements && turns_.is_whole(turn); turn += blocks()) {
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
  Result* partials_ = nullptr;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
