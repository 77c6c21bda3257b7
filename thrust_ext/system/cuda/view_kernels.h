// What each thread does in a fill or a transform of views.
#pragma once

#include <thrust_ext/detail/layout.h>
#include <thrust_ext/system/cuda/transform_tile.h>

#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Stores the bytes [begin, end) of an aligned word that lie in its part at `Offset`, in the widest pieces.
template <unsigned Offset, unsigned Bytes, class Memory>
THRUST_EXT_HOST_DEVICE void store_within(byte* to, const word<max_word_bytes>& value, unsigned begin,
                                         unsigned end, Memory memory) {
  if (begin <= Offset && Offset + Bytes <= end) {
    if constexpr (Bytes == max_word_bytes) {
      memory.store(to, value);
    } else if constexpr (Bytes == 8) {
      memory.store(to + Offset, word<8>{{value.dwords[Offset / 4], value.dwords[Offset / 4 + 1]}});
    } else {
      using piece =
          std::conditional_t<Bytes == 4, std::uint32_t, std::conditional_t<Bytes == 2, std::uint16_t, byte>>;
      memory.store(to + Offset, static_cast<piece>(value.dwords[Offset / 4] >> (Offset % 4 * 8)));
    }
  } else if constexpr (Bytes > 1) {
    if (begin < Offset + Bytes && Offset < end) {
      store_within<Offset, Bytes / 2>(to, value, begin, end, memory);
      store_within<Offset + Bytes / 2, Bytes / 2>(to, value, begin, end, memory);
    }
  }
}

// Each row is covered by the same number of aligned words, and the words of all rows are numbered in one
// sequence, so that rows of any length keep every thread busy. A row's head and tail are parts of words.
template <size_t Period>
class view_fill_plan {
 public:
  // Where a row's elements are not contiguous, each element is a row.
  view_fill_plan(byte* first, const layout<1>& shape, size_t element_bytes, const word_pattern<Period>& value)
      : first_(first),
        rows_(shape, shape.has_contiguous_rows({{element_bytes}}) ? 1 : 0),
        row_bytes_(shape.elements() / rows_.points() * element_bytes),
        value_(value) {
    // In long rows, warps start on sectors.
    const size_t alignment = row_bytes_ >= warp_threads * max_word_bytes ? sector_bytes : max_word_bytes;
    size_t step = alignment;
    for (size_t d = row_bytes_ == element_bytes ? 0 : 1; d < shape.rank; ++d) {
      step = alignment_of(shape.dimensions[d].pitch_bytes.of[0], step);
    }
    const size_t max_lead_bytes = alignment - step + address_of(first) % step;
    const size_t row_words = round_up(max_lead_bytes + row_bytes_, alignment) / max_word_bytes;
    lead_mask_ = static_cast<unsigned>(alignment - 1);
    row_words_ = divider(row_words);
    threads_ = ceil_div(rows_.points(), rows_per_thread) * row_words;
  }

  size_t blocks() const { return ceil_div(threads_, block_threads); }

  template <class Memory>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory) const {
    with_pattern<shares_pattern>(
        value_, thread, memory, [this, block, thread, memory](const word_pattern<Period>& value) {
          size_t row_group = size_t{block} * block_threads + thread;
          const size_t word_start = row_words_.divide(row_group) * max_word_bytes;
          const auto phase = static_cast<unsigned>(word_start % Period);
          const size_t end = smaller((row_group + 1) * rows_per_thread, rows_.points());
          THRUST_EXT_NO_UNROLL
          for (size_t row = row_group * rows_per_thread; row < end; ++row) {
            store_word(value, first_ + rows_.offset_bytes(row).of[0], word_start, phase, memory);
          }
        });
  }

 private:
  // A thread stores the same word of several rows, so that it divides only once.
  static constexpr size_t rows_per_thread = Period == max_word_bytes ? 2 : 4;
  // Picking a word for every store pays for a copy as soon as threads pick from different dwords.
  static constexpr bool shares_pattern = Period > 4 && Period != max_word_bytes;

  template <class Memory>
  THRUST_EXT_HOST_DEVICE void store_word(const word_pattern<Period>& value, byte* row, size_t word_start,
                                         unsigned start_phase, Memory memory) const {
    const unsigned lead_bytes = static_cast<unsigned>(address_of(row)) & lead_mask_;
    const size_t row_end = lead_bytes + row_bytes_;
    byte* const to = row - lead_bytes + word_start;
    const unsigned phase =
        (start_phase + unsigned{round_up(sector_bytes, Period)} - lead_bytes) % unsigned{Period};
    const word<max_word_bytes> wide = word_at<max_word_bytes>(value, phase);
    if (word_start >= lead_bytes && word_start + max_word_bytes <= row_end) {
      memory.store(to, wide);
    } else if (word_start < row_end) {
      // The cache can then write the sector back whole, which is far cheaper than writing a part of it.
      memory.prefetch(to);
      store_within<0, max_word_bytes>(
          to, wide, static_cast<unsigned>(larger(lead_bytes, word_start) - word_start),
          static_cast<unsigned>(smaller(row_end - word_start, max_word_bytes)), memory);
    }
  }

  byte* first_;
  locator<1> rows_;
  size_t row_bytes_;
  divider row_words_;
  size_t threads_ = 0;
  unsigned lead_mask_ = 0;
  word_pattern<Period> value_;
};

// Long contiguous rows are each a run, cut into tiles as a flat transform is. Any other view goes element
// by element, and so do all views unless `MayTile`.
template <bool MayTile, class T, class... In>
class view_transform_plan {
 public:
  static constexpr size_t views = 1 + sizeof...(In);

  view_transform_plan(const layout<views>& shape, T* out, In*... in)
      : out_(out),
        in_(in...),
        row_elements_(shape.dimensions[0].extent),
        is_tiled_(MayTile && shape.has_contiguous_rows({{sizeof(T), sizeof(In)...}}) &&
                  row_elements_ >= tile_elements / 2),
        points_(shape, is_tiled_ ? 1 : 0) {
    if (is_tiled_) {
      const size_t row_tiles = edge_tiles + ceil_div(row_elements_, tile_elements);
      row_tiles_ = divider(row_tiles);
      blocks_ = ceil_div(points_.points() * row_tiles, block_warps);
    } else {
      thread_elements_ = static_cast<unsigned>(smaller(4, ceil_div(points_.points(), resident_threads)));
      blocks_ = ceil_div(points_.points(), size_t{block_threads} * thread_elements_);
    }
  }

  bool is_tiled() const { return is_tiled_; }
  size_t blocks() const { return blocks_; }

  template <class Memory, class Op>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Op& op) const {
    run(block, thread, memory, op, std::index_sequence_for<In...>{});
  }

 private:
  using tiling = transform_shape<true, T, In*...>;
  static constexpr auto tile_elements =
      static_cast<unsigned>(warp_threads * tiling::chunk_elements * tiling::chunks_per_thread);

  template <class Memory, class Op, size_t... View>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, [[maybe_unused]] Memory memory, Op& op,
                                  std::index_sequence<View...> /*inputs*/) const {
    if constexpr (MayTile) {
      if (is_tiled_) {
        size_t row = size_t{block} * block_warps + thread / warp_threads;
        const size_t tile_index = row_tiles_.divide(row);
        if (row < points_.points()) {
          const per_view<views> offset = points_.offset_bytes(row);
          run_tile(tile_index, thread, memory, op, offset_by(out_, offset.of[0]),
                   offset_by(::cuda::std::get<View>(in_), offset.of[View + 1])...);
        }
        return;
      }
    }
    THRUST_EXT_NO_UNROLL
    for (unsigned i = 0; i < thread_elements_; ++i) {
      if (const size_t point = (size_t{block} * thread_elements_ + i) * block_threads + thread;
          point < points_.points()) {
        const per_view<views> offset = points_.offset_bytes(point);
        detail::assign_result(*offset_by(out_, offset.of[0]), op,
                              *offset_by(::cuda::std::get<View>(in_), offset.of[View + 1])...);
      }
    }
  }

  template <class Memory, class Op>
  THRUST_EXT_HOST_DEVICE void run_tile(size_t tile_index, unsigned thread, Memory memory, Op& op, T* out,
                                       In*... in) const {
    const run_split split = split_transform<tiling::chunk_elements, sector_bytes>(out, row_elements_, in...);
    transform_tile<tiling>(out, tile_of(split, tile_index, tile_elements), thread, memory, op, in...);
  }

  T* out_;
  ::cuda::std::tuple<In*...> in_;
  size_t row_elements_;
  bool is_tiled_;
  locator<views> points_;  // Rows if tiled, else elements.
  divider row_tiles_;
  unsigned thread_elements_ = 0;
  size_t blocks_ = 0;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
