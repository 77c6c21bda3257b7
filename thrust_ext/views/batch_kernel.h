// What each thread does in a fill of many spans.
#pragma once

#include <thrust_ext/system/cuda/words.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// The list travels in the kernel's parameters, so it needs no upload or scratch memory, and a graph keeps
// a copy. CUDA allows 32,764 bytes, but ptxas 13.0 misreads an indexed parameter that lies 32 KiB or more
// into the constant bank, where parameters start at up to 1 KiB.
inline constexpr size_t max_batch_parameter_bytes = (has_large_parameters ? 31 : 4) * 1024 - 16;

constexpr size_t batch_capacity(size_t element_bytes, bool one_value_each) {
  return one_value_each ? max_batch_parameter_bytes / (16 + element_bytes)
                        : (max_batch_parameter_bytes - element_bytes) / 16;
}

// The spans are laid end to end, each starting on a multiple of `tile_bytes`, and each block takes one
// tile of that line. So blocks have equal work whatever the spans' sizes.
template <size_t ElementBytes, bool OneValueEach, size_t Capacity>
class batch_plan {  // NOLINT(*-member-init): clearing the unused part of the list would cost more than the
                    // fill.
 public:
  bool is_full() const { return count_ == Capacity; }
  size_t blocks() const { return count_ == 0 ? 0 : detail::ceil_div(spans_[count_ - 1].end, tile_bytes); }
  void clear() { count_ = 0; }

  // `bytes` is not zero.
  void add(void* first, size_t bytes, const void* value) {
    if (OneValueEach || count_ == 0) {
      std::memcpy(values_[count_], value, ElementBytes);
    }
    spans_[count_] = {static_cast<byte*>(first), blocks() * tile_bytes + bytes};
    ++count_;
  }

  template <class Memory>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory) const {
    const size_t position = block * tile_bytes;
    unsigned index = 0;
    for (unsigned last = count_ - 1; index < last;) {
      const unsigned middle = (index + last) / 2;
      if (spans_[middle].end > position) {
        last = middle;
      } else {
        index = middle + 1;
      }
    }
    const size_t start = index == 0 ? 0 : detail::round_up(spans_[index - 1].end, tile_bytes);
    byte* const first = spans_[index].first;
    const size_t bytes = spans_[index].end - start;

    byte* const shared = memory.template shared<sizeof(word_pattern<period>)>();
    for (unsigned i = thread; i < sizeof(word_pattern<period>); i += block_threads) {
      shared[i] = values_[OneValueEach ? index : 0][i % ElementBytes];
    }
    memory.after_block_barrier([=] {
      fill_tile(first, bytes, position - start, *reinterpret_cast<const word_pattern<period>*>(shared),
                thread, memory);
    });
  }

 private:
  static constexpr size_t period = period_for(ElementBytes);
  static constexpr size_t words_per_thread = 4;
  static constexpr size_t tile_bytes = words_per_thread * block_threads * max_word_bytes;

  template <class Memory>
  THRUST_EXT_HOST_DEVICE static void fill_tile(byte* first, size_t bytes, size_t tile_start,
                                               const word_pattern<period>& value, unsigned thread,
                                               Memory memory) {
    const run_split split =
        split_run(bytes, bytes_to_boundary(address_of(first), body_alignment_bytes), max_word_bytes);
    THRUST_EXT_UNROLL
    for (size_t i = 0; i < words_per_thread; ++i) {
      if (const size_t offset = tile_start + (i * block_threads + thread) * max_word_bytes;
          offset < split.body) {
        memory.store(
            first + split.head + offset,
            cuda::word_at<max_word_bytes>(value, static_cast<unsigned>((split.head + offset) % period)));
      }
    }
    if (tile_start == 0) {
      cuda::fill_edges(first, split, value, thread, memory);
    }
  }

  struct span {
    byte* first;
    size_t end;  // On the line.
  };

  unsigned count_ = 0;
  span spans_[Capacity];
  byte values_[OneValueEach ? Capacity : 1][ElementBytes];
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
