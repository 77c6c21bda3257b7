// What each thread does in a swap of elements that are wide enough to need no tiles.
#pragma once

#include <thrust_ext/detail/operands.h>
#include <thrust_ext/system/cuda/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Stock stores each pair before it loads the next, and so leaves the memory idle. Here a thread loads a
// word's worth of each side first. That takes no more instructions than stock's, so it also suits a slow
// card.
template <class Out, class Left, class Right>
class swap_plan {
 public:
  swap_plan(const Out& out, size_t count, const Left& left, const Right& right)
      : out_(out), left_(left), right_(right), count_(count) {}

  bool is_wide() const { return true; }
  size_t blocks() const { return ceil_div(count_, block_elements); }

  template <class Memory, class Op>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory /*memory*/, Op& op) const {
    const size_t first = block * block_elements + thread;
    const Out out = detail::advanced(out_, first);
    const Left left = detail::advanced(left_, first);
    const Right right = detail::advanced(right_, first);
    if (first + block_elements - block_threads >= count_) {
      for (size_t i = 0; first + i < count_; i += block_threads) {
        detail::map_element(i, out, op, left, right);
      }
      return;
    }
    call_result_t<Op, argument_t<Left>, argument_t<Right>> swapped[thread_elements];
    THRUST_EXT_UNROLL
    for (size_t i = 0; i < thread_elements; ++i) {
      detail::assign_result(swapped[i], op, *detail::advanced(left, i * block_threads),
                            *detail::advanced(right, i * block_threads));
    }
    THRUST_EXT_UNROLL
    for (size_t i = 0; i < thread_elements; ++i) {
      *detail::advanced(out, i * block_threads) = swapped[i];
    }
  }

 private:
  static constexpr size_t thread_elements = detail::ceil_div(max_word_bytes, stored_bytes<Left>);
  static constexpr size_t block_elements = thread_elements * block_threads;

  Out out_;
  Left left_;
  Right right_;
  size_t count_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
