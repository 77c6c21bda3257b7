// What each thread of a contiguous fill does.
#pragma once

#include <thrust_ext/system/cuda/words.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

struct fill_tuning {
  size_t word_bytes;  // 4, 8 or 16
  size_t words_per_thread;
};

// Threads that read different parts of a kernel parameter take turns, so a pattern with a longer period
// than this is first copied to shared memory.
inline constexpr size_t max_unshared_period = 24;

// With few words to a thread, the stores that are under way lie close together, which is fastest. A large
// pattern gets more, to spread the cost of copying it to shared memory.
THRUST_EXT_HOST_DEVICE constexpr fill_tuning tune_fill(size_t period, size_t word_bytes = max_word_bytes) {
  const size_t bytes_per_thread = period <= max_unshared_period ? 32 : period <= 1024 ? 64 : 256;
  return {word_bytes, bytes_per_thread / word_bytes};
}

// A thread picks its word from the pattern once, and stores it `WordsPerThread` times, one stride apart.
// A stride is the fewest blocks' words that hold whole periods. Together those blocks write one sweep.
template <size_t Period, size_t WordBytes = tune_fill(Period).word_bytes,
          size_t WordsPerThread = tune_fill(Period, WordBytes).words_per_thread>
class fill_plan {
 public:
  fill_plan(byte* first, size_t bytes, const word_pattern<Period>& value)
      : first_(first),
        split_(split_run(bytes, bytes_to_boundary(address_of(first), body_alignment_bytes), WordBytes)),
        value_(value) {}

  size_t blocks() const {
    const size_t last_sweep_blocks = smaller(stride_blocks, ceil_div(split_.body % sweep_bytes, block_bytes));
    return larger(1, split_.body / sweep_bytes * stride_blocks + last_sweep_blocks);
  }

  template <class Memory>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory) const {
    cuda::with_pattern<(Period > max_unshared_period)>(
        value_, thread, memory, [this, block, thread, memory](const word_pattern<Period>& value) {
          store(value, block, thread, memory);
        });
  }

 private:
  template <class Memory>
  THRUST_EXT_HOST_DEVICE void store(const word_pattern<Period>& value, unsigned block, unsigned thread,
                                    Memory memory) const {
    const auto column_bytes = static_cast<unsigned>(block % stride_blocks * block_bytes + thread * WordBytes);
    const size_t offset = block / stride_blocks * sweep_bytes + column_bytes;
    const auto phase = (static_cast<unsigned>(split_.head) + column_bytes) % static_cast<unsigned>(Period);
    const word<WordBytes> wide = cuda::word_at<WordBytes>(value, phase);
    THRUST_EXT_UNROLL
    for (size_t i = 0; i < WordsPerThread; ++i) {
      if (offset + i * stride_bytes < split_.body) {
        memory.store(first_ + split_.head + offset + i * stride_bytes, wide);
      }
    }

    if (block == 0) {
      cuda::fill_edges(first_, split_, value, thread, memory);
    }
  }

  static constexpr size_t block_bytes = block_threads * WordBytes;
  static constexpr auto stride_blocks = static_cast<unsigned>(Period / alignment_of(Period, block_bytes));
  static constexpr size_t stride_bytes = stride_blocks * block_bytes;
  static constexpr size_t sweep_bytes = stride_bytes * WordsPerThread;

  byte* first_;
  run_split split_;
  word_pattern<Period> value_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
