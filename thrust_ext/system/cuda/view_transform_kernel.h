// What each thread does in a transform of views.
#pragma once

#include <thrust_ext/detail/layout.h>
#include <thrust_ext/system/cuda/transform_tile.h>

#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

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
