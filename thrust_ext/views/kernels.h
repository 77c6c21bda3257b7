// What each thread does in a fill of a view, and in a map of views.
#pragma once

#include <thrust_ext/system/cuda/map/kernel.h>
#include <thrust_ext/views/layout.h>
#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Shorter rows of a view have so many heads and tails that writing them apart from the bodies is slower.
inline constexpr size_t min_edges_first_row_bytes = 4096;

// Stores the bytes [begin, end) of an aligned word that lie in its part at `Offset`, in the widest stores.
template <unsigned Offset, unsigned Bytes, class Memory>
THRUST_EXT_HOST_DEVICE void store_within(byte* to, const word<max_word_bytes>& value, unsigned begin,
                                         unsigned end, Memory memory) {
  if (begin <= Offset && Offset + Bytes <= end) {
    if constexpr (Bytes == max_word_bytes) {
      memory.store(to, value);
    } else if constexpr (Bytes == 8) {
      memory.store(to + Offset, word<8>{{value.dwords[Offset / 4], value.dwords[Offset / 4 + 1]}});
    } else {
      using integer =
          std::conditional_t<Bytes == 4, std::uint32_t, std::conditional_t<Bytes == 2, std::uint16_t, byte>>;
      memory.store(to + Offset, static_cast<integer>(value.dwords[Offset / 4] >> (Offset % 4 * 8)));
    }
  } else if constexpr (Bytes > 1) {
    if (begin < Offset + Bytes && Offset < end) {
      cuda::store_within<Offset, Bytes / 2>(to, value, begin, end, memory);
      cuda::store_within<Offset + Bytes / 2, Bytes / 2>(to, value, begin, end, memory);
    }
  }
}

// Each row is covered by the same number of aligned words, and the words of all rows are numbered in one
// sequence, so that rows of any length keep every thread busy. A row's head and tail are parts of words.
//
// Writing a part of a sector makes the memory read it, and each read among a stream of writes stalls them.
// So the heads and tails of long rows are all written together, by the first blocks.
template <size_t Period>
class view_fill_plan {
 public:
  // Where a row's elements are not contiguous, each element is a row.
  view_fill_plan(byte* first, const layout<1>& shape, size_t element_bytes, const word_pattern<Period>& value)
      : first_(first),
        rows_(shape, shape.has_contiguous_rows({{element_bytes}}) ? 1 : 0),
        row_bytes_(shape.elements() / rows_.points() * element_bytes),
        value_(value) {
    // Where a row has a word for each lane, warps start on sectors.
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
    if (row_bytes_ >= min_edges_first_row_bytes && (max_lead_bytes != 0 || row_bytes_ % alignment != 0)) {
      edge_blocks_ = ceil_div(rows_.points() * 2 * sector_words, block_threads);
    }
  }

  size_t blocks() const { return edge_blocks_ + ceil_div(threads_, block_threads); }

  template <class Memory>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory) const {
    cuda::with_pattern<shares_pattern>(
        value_, thread, memory, [this, block, thread, memory](const word_pattern<Period>& value) {
          if (block < edge_blocks_) {
            store_edge(value, size_t{block} * block_threads + thread, memory);
          } else {
            store_rows(value, (block - edge_blocks_) * block_threads + thread, memory);
          }
        });
  }

 private:
  static constexpr size_t sector_words = sector_bytes / max_word_bytes;
  // A thread stores the same word of several rows, so that it divides only once.
  static constexpr size_t rows_per_thread = Period == max_word_bytes ? 2 : 4;
  // Picking a word for every store pays for a copy as soon as threads pick from different dwords.
  static constexpr bool shares_pattern = Period > 4 && Period != max_word_bytes;

  // A row's bytes, counted from the boundary at or before its start.
  struct aligned_row {
    byte* boundary;
    unsigned begin;
    size_t end;
  };

  THRUST_EXT_HOST_DEVICE aligned_row row_at(size_t row) const {
    byte* const start = first_ + rows_.offset_bytes(row).of[0];
    const unsigned lead_bytes = static_cast<unsigned>(address_of(start)) & lead_mask_;
    return {start - lead_bytes, lead_bytes, lead_bytes + row_bytes_};
  }

  // `offset_phase` is the word's offset from the row's boundary, modulo the period.
  static THRUST_EXT_HOST_DEVICE word<max_word_bytes> word_of(const word_pattern<Period>& value,
                                                             const aligned_row& row, unsigned offset_phase) {
    return cuda::word_at<max_word_bytes>(
        value, (offset_phase + unsigned{round_up(sector_bytes, Period)} - row.begin) % unsigned{Period});
  }

  template <class Memory>
  static THRUST_EXT_HOST_DEVICE void store_part(const aligned_row& row, size_t offset,
                                                const word<max_word_bytes>& wide, Memory memory) {
    if (offset < row.end) {
      // The cache can then write the sector back whole, which is far cheaper than writing a part of it.
      memory.prefetch(row.boundary + offset);
      cuda::store_within<0, max_word_bytes>(
          row.boundary + offset, wide, static_cast<unsigned>(detail::larger(row.begin, offset) - offset),
          static_cast<unsigned>(detail::smaller(row.end - offset, max_word_bytes)), memory);
    }
  }

  template <class Memory>
  THRUST_EXT_HOST_DEVICE void store_edge(const word_pattern<Period>& value, size_t index,
                                         Memory memory) const {
    if (const size_t number = index / (2 * sector_words); number < rows_.points()) {
      const aligned_row row = row_at(number);
      const bool is_tail = index / sector_words % 2 != 0;
      const size_t offset =
          (is_tail ? row.end - row.end % sector_bytes : 0) + index % sector_words * max_word_bytes;
      if (is_tail || row.begin != 0) {
        store_part(row, offset, word_of(value, row, static_cast<unsigned>(offset % Period)), memory);
      }
    }
  }

  template <class Memory>
  THRUST_EXT_HOST_DEVICE void store_rows(const word_pattern<Period>& value, size_t index,
                                         Memory memory) const {
    const auto [band, column] = row_words_.divide(index);
    const size_t offset = column * max_word_bytes;
    const auto phase = static_cast<unsigned>(offset % Period);
    const size_t end = smaller((band + 1) * rows_per_thread, rows_.points());
    THRUST_EXT_NO_UNROLL
    for (size_t number = band * rows_per_thread; number < end; ++number) {
      const aligned_row row = row_at(number);
      const word<max_word_bytes> wide = word_of(value, row, phase);
      if ((offset & ~size_t{lead_mask_}) >= row.begin && (offset | lead_mask_) < row.end) {
        memory.store(row.boundary + offset, wide);
      } else if (edge_blocks_ == 0) {
        store_part(row, offset, wide, memory);
      }
    }
  }

  byte* first_;
  locator<1> rows_;
  size_t row_bytes_;
  divider row_words_;
  size_t threads_ = 0;
  size_t edge_blocks_ = 0;
  unsigned lead_mask_ = 0;
  word_pattern<Period> value_;
};

template <class T, class... In>
class view_map_plan {
 public:
  static constexpr size_t views = 1 + sizeof...(In);

  static bool suits(const layout<views>& shape) {
    return shape.has_contiguous_rows({{sizeof(T), sizeof(In)...}}) &&
           shape.dimensions[0].extent >= round_elements<T*, In*...>;
  }

  view_map_plan(const layout<views>& shape, T* out, In*... in)
      : out_(out), in_(in...), row_elements_(shape.dimensions[0].extent), rows_(shape, 1) {
    const size_t row_tiles = 1 + ceil_div(row_elements_, tile_elements);
    row_tiles_ = divider(row_tiles);
    blocks_ = detail::ceil_div(rows_.points() * row_tiles, block_warps);
  }

  size_t blocks() const { return blocks_; }

  template <class Memory, class Op>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Op& op) const {
    run(block, thread, memory, op, std::index_sequence_for<In...>{});
  }

 private:
  static constexpr unsigned tile_elements = max_tile_elements<T*, In*...>;

  template <class Memory, class Op, size_t... View>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Op& op,
                                  std::index_sequence<View...> /*inputs*/) const {
    const auto [row, index] = row_tiles_.divide(size_t{block} * block_warps + thread / warp_threads);
    if (row >= rows_.points()) {
      return;
    }
    const per_view<views> offset = rows_.offset_bytes(row);
    T* const out = detail::offset_by(out_, offset.of[0]);
    const size_t head = detail::smaller(
        row_elements_, detail::elements_to_boundary<sizeof(T)>(detail::address_of(out), sector_bytes));
    if (const tile work = tile_of(index, head, row_elements_, tile_elements); work.count != 0) {
      cuda::map_tile(out + work.begin, work.count, thread, memory, op,
                     detail::offset_by(::cuda::std::get<View>(in_), offset.of[View + 1]) + work.begin...);
    }
  }

  T* out_;
  ::cuda::std::tuple<In*...> in_;
  size_t row_elements_;
  locator<views> rows_;
  divider row_tiles_;
  size_t blocks_ = 0;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
