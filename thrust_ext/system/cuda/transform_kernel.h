// What each thread of a contiguous transform does.
#pragma once

#include <thrust_ext/system/cuda/transform_tile.h>

#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// A range with fewer chunks than this is done element by element. Not const, so that tests can reach the
// wide path with small ranges.
inline size_t& min_wide_chunks() {
  static size_t chunks = resident_threads;
  return chunks;
}

template <class T, class... Sources>
class transform_plan {
 public:
  // Each thread gets more work only once every thread has some, because the functor may be heavy.
  transform_plan(T* out, size_t count, const Sources&... sources)
      : out_(out), sources_(sources...), is_wide_(count / tiling::chunk_elements >= min_wide_chunks()) {
    size_t thread_elements = ceil_div(count, resident_threads);
    if (is_wide_) {
      split_ = split_transform<tiling::chunk_elements, body_alignment_bytes>(out, count, sources...);
      const size_t chunks = count / tiling::chunk_elements / larger(1, min_wide_chunks());
      thread_elements = tiling::chunk_elements * larger(1, smaller(chunks, tiling::chunks_per_thread));
    } else {
      split_ = {0, count, 0};
    }
    tile_elements_ = static_cast<unsigned>(warp_threads * thread_elements);
  }

  bool is_wide() const { return is_wide_; }
  size_t blocks() const { return ceil_div(edge_tiles + ceil_div(split_.body, tile_elements_), block_warps); }

  template <class Memory, class Op>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory memory, Op& op) const {
    tile work = tile_of(split_, size_t{block} * block_warps + thread / warp_threads, tile_elements_);
    work.is_body = work.is_body && is_wide_;
    run_tile(work, thread, memory, op, std::index_sequence_for<Sources...>{});
  }

 private:
  using tiling = transform_shape<false, T, Sources...>;

  template <class Memory, class Op, size_t... Source>
  THRUST_EXT_HOST_DEVICE void run_tile(tile work, unsigned thread, Memory memory, Op& op,
                                       std::index_sequence<Source...> /*sources*/) const {
    transform_tile<tiling>(out_, work, thread, memory, op, ::cuda::std::get<Source>(sources_)...);
  }

  T* out_;
  ::cuda::std::tuple<Sources...> sources_;
  run_split split_{};
  unsigned tile_elements_ = 0;
  bool is_wide_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
