// The blocks primitive: a range is cut into numbered blocks, and threads each take some. A fold, a scan, a
// compaction or a sort is a few such passes, with what the blocks found combined in order between them.
#pragma once

#include <thrust_ext/report/trace.h>
#include <thrust_ext/system/host/executors/serial.h>
#include <thrust_ext/system/host/float_mode.h>
#include <thrust_ext/system/host/processor.h>
#include <memory>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// The least that a thread folds with a known functor. A few such tasks are done sooner than shared out.
inline constexpr size_t fold_task_bytes = 16 * kib;
inline constexpr size_t unshared_fold_tasks = 4;
inline constexpr size_t max_blocks = 256;
inline constexpr size_t blocks_per_thread = 4;
// With a cheap functor, one thread does this many elements in less time than two parallel passes take to
// start.
inline constexpr size_t max_unshared_elements = 16 * kib;
inline constexpr size_t min_block_elements = kib;
// Where stock runs on one thread, sharing the work gains from here on.
inline constexpr size_t min_shared_elements = 128 * kib;
// Where stock is parallel too, a shorter range has too few masks to share out a heavy functor.
inline constexpr size_t min_unknown_block_elements = 4 * kib;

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

// For a call that gains only with a cheap functor. One that divides integers is known, but not cheap.
constexpr verdict leave_for(const functor_shape& op) {
  return leave(op.is_known ? reason::as_fast : reason::functor);
}

constexpr verdict unless_built_for_size(verdict otherwise) {
  return is_optimised_for_size && otherwise.why == reason::none ? leave(reason::flags) : otherwise;
}

// For a call that stock shares among threads too. If there is only one, it calls an unknown functor in order.
template <class Executor>
THRUST_EXT_ALWAYS_INLINE reason why_not_beside_stock(const functor_shape& op) {
  return !host::suits_float_state(op)
             ? reason::rounding
             : detail::unless(!Executor::is_parallel || op.is_known || Executor::threads() > 1,
                              reason::threads);
}

// The base of a primitive on blocks. `Call` has what the types say of the call.
template <class Call, bool StockIsParallel, bool StockKeepsOrder, size_t LeastThreads = 2>
struct on_blocks : Call {
  using executor = typename Call::executor;
  static constexpr verdict gain = !StockIsParallel
                                      ? take(min_shared_elements)
                                      : detail::take(Call::functor.is_cheap ? 1 : min_unknown_block_elements);

  template <class... Operands>
  static reason why_not_now(size_t /*count*/, const Operands&... /*operands*/) {
    constexpr functor_shape functor = Call::functor;
    if (const reason why = host::why_not_beside_stock<executor>(functor); why != reason::none) {
      return why;
    }
    if (!StockIsParallel && (executor::threads() < LeastThreads || !executor::may_add_threads())) {
      return reason::threads;
    }
    return detail::unless(!Call::has_program_code || !StockKeepsOrder || detail::may_reorder(),
                          reason::order);
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
