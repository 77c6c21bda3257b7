// What each thread does in a map of views: each row is a run, cut into tiles.
#pragma once

#include <thrust_ext/detail/layout.h>
#include <thrust_ext/system/cuda/map_tile.h>

#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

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
