// The blocks primitive: a range is cut into numbered blocks, and threads each take some. A fold, a scan, a
// compaction or a sort is a few such passes, with what the blocks found combined in order between them.
#pragma once

#include <thrust_ext/system/host/executors/serial.h>
#include <thrust_ext/system/host/tuning.h>
#include <memory>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// A few values lie on the stack, and more on the heap. They never come from the policy, whose memory may
// have just the size that stock needs.
template <class T>
class block_values {
 public:
  explicit block_values(size_t count)  // NOLINT(*-member-init): the values are default-initialised.
      : heap_(count > stack_count ? new T[count] : nullptr) {}

  T* data() { return heap_ != nullptr ? heap_.get() : reinterpret_cast<T*>(&stack_); }
  T& operator[](size_t block) { return data()[block]; }

 private:
  static constexpr size_t stack_count = max_stack_buffer_bytes / sizeof(T);

  std::unique_ptr<T[]> heap_;
  std::conditional_t<stack_count == 0, byte, T[detail::larger(1, stack_count)]> stack_;
};

struct block_cut {
  size_t count;
  size_t blocks;
  size_t length;
  // So many blocks at the start have one element more.
  size_t longer;

  // The last block may be shorter.
  static block_cut of_length(size_t count, size_t length) {
    return {count, ceil_div(count, length), length, 0};
  }

  // No block is empty, so there may be fewer than asked for.
  static block_cut even(size_t count, size_t blocks) {
    blocks = larger(1, smaller(blocks, count));
    return {count, blocks, count / blocks, count % blocks};
  }

  size_t begin_of(size_t block) const { return smaller(count, block * length + smaller(block, longer)); }
};

// Calls `work(block, begin, end)` for every block, unless a call throws. A short pass stays on this thread,
// and takes the blocks in order.
template <class Executor, class Work>
void for_blocks(const block_cut& cut, const Work& work, bool is_short = false, placement where = {}) {
  const auto some = [cut, work](size_t first, size_t last) __attribute__((noinline)) {
    for (size_t block = first; block != last; ++block) {
      work(block, cut.begin_of(block), cut.begin_of(block + 1));
    }
  };
  if constexpr (Executor::is_parallel) {
    if (!is_short && cut.blocks > 1) {
      Executor::share_blocks(cut.blocks, some, where);
      return;
    }
  }
  some(0, cut.blocks);
}

// A few blocks for each thread let the quick threads help the slow ones.
inline size_t blocks_for(size_t threads) {
  return threads == 1 ? 1 : smaller(max_blocks, threads * blocks_per_thread);
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
