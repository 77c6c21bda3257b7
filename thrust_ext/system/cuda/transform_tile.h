// What one warp of a transform does with its tile, a stretch of one run.
#pragma once

#include <thrust_ext/detail/functors.h>
#include <thrust_ext/detail/sources.h>
#include <thrust_ext/detail/split.h>
#include <thrust_ext/system/cuda/words.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

struct tile {
  size_t begin;
  unsigned count;
  bool is_body;  // Whole chunks that start on an output boundary, with room to load words from each input.
};

// Lane `l` has chunks `l`, `l + 32` and so on of the tile, so that the warp's accesses are neighbours.
template <size_t ChunkElements>
THRUST_EXT_HOST_DEVICE constexpr unsigned chunk_start(unsigned lane, size_t chunk) {
  return static_cast<unsigned>((chunk * warp_threads + lane) * ChunkElements);
}

template <class Source, size_t ChunkElements>
inline constexpr bool loads_as_words =
    stored_bytes<Source> != 0 && stored_bytes<Source> * ChunkElements % 4 == 0 &&
    stored_bytes<Source> * ChunkElements <= max_chunk_bytes;

// Hands the functor the source's own elements.
template <class Source, size_t ChunkElements, size_t Chunks, bool Copies>
class chunk_reader {
 public:
  template <class Memory>
  THRUST_EXT_HOST_DEVICE chunk_reader(const Source& source, tile work, unsigned lane, Memory /*memory*/)
      : source_(source), first_(work.begin + chunk_start<ChunkElements>(lane, 0)) {}

  THRUST_EXT_HOST_DEVICE argument_t<Source> at(size_t chunk, size_t i) {
    return source_[first_ + chunk_start<ChunkElements>(0, chunk) + i];
  }

 private:
  const Source& source_;
  size_t first_;
};

// Hands the functor copies, loaded in wide words.
template <class T, size_t ChunkElements, size_t Chunks>
class chunk_reader<T*, ChunkElements, Chunks, true> {
 public:
  template <class Memory>
  THRUST_EXT_HOST_DEVICE chunk_reader(T* source, tile work, unsigned lane, Memory memory) {
    const auto* const first =
        reinterpret_cast<const byte*>(source + work.begin + chunk_start<ChunkElements>(lane, 0));
    THRUST_EXT_UNROLL
    for (size_t chunk = 0; chunk < Chunks; ++chunk) {
      load_dwords<alignof(T)>(chunks_[chunk].dwords, first + chunk_start<ChunkElements>(0, chunk) * sizeof(T),
                              chunk_start<ChunkElements>(lane, chunk) < work.count, memory);
    }
  }

  THRUST_EXT_HOST_DEVICE T& at(size_t chunk, size_t i) { return chunks_[chunk].elements[i]; }

 private:
  element_buffer<std::remove_const_t<T>, ChunkElements> chunks_[Chunks];
};

// The warp copies `bytes` from aligned shared memory to any address, with its own head, body and tail.
template <size_t MaxBytes, size_t StepBytes, class Memory>
THRUST_EXT_HOST_DEVICE void store_staged(byte* to, const byte* stage, unsigned bytes, unsigned lane,
                                         Memory memory) {
  const run_split split = split_run(bytes, bytes_to_boundary(address_of(to), max_word_bytes), max_word_bytes);
  THRUST_EXT_UNROLL
  for (size_t round = 0; round < MaxBytes; round += warp_threads * max_word_bytes) {
    if (const size_t offset = round + lane * max_word_bytes; offset < split.body) {
      std::uint32_t dwords[max_word_bytes / 4];
      load_dwords<StepBytes>(dwords, stage + split.head + offset, true, plain_memory{});
      store_dwords(to + split.head + offset, dwords, memory);
    }
  }
  if (lane < split.head + split.tail) {
    const size_t edge = lane < split.head ? lane : split.body + lane;
    memory.store(to + edge, stage[edge]);
  }
}

// A chunk of such elements is one aligned word. Other chunks go through shared memory, because a lane
// that stored several words would write a part of each sector at a time.
template <class T>
inline constexpr bool stores_directly = sizeof(T) <= max_word_bytes && alignof(T) == sizeof(T);

template <size_t ChunkElements, size_t Chunks, class T, class Memory, class Op, class... Readers>
THRUST_EXT_HOST_DEVICE void transform_chunks(T* out, tile work, unsigned thread, Memory memory, Op& op,
                                             Readers... readers) {
  const unsigned lane = thread % warp_threads;
  element_buffer<T, ChunkElements> results[Chunks];
  // No unrolling is forced here, so a heavy functor is compiled once and not once for each element.
  for (size_t chunk = 0; chunk < Chunks; ++chunk) {
    if (chunk_start<ChunkElements>(lane, chunk) < work.count) {
      for (size_t i = 0; i < ChunkElements; ++i) {
        detail::assign_result(results[chunk].elements[i], op, readers.at(chunk, i)...);
      }
    }
  }

  const auto store_results = [&](byte* first, auto target) {
    THRUST_EXT_UNROLL
    for (size_t chunk = 0; chunk < Chunks; ++chunk) {
      if (const unsigned start = chunk_start<ChunkElements>(lane, chunk); start < work.count) {
        store_dwords(first + start * sizeof(T), results[chunk].dwords, target);
      }
    }
  };
  byte* const to = reinterpret_cast<byte*>(out + work.begin);
  if constexpr (stores_directly<T>) {
    store_results(to, memory);
  } else {
    constexpr size_t tile_bytes = warp_threads * sizeof(results);
    byte* const stage =
        memory.template shared<block_warps * tile_bytes>() + thread / warp_threads * tile_bytes;
    store_results(stage, plain_memory{});
    memory.after_warp_barrier([=] {
      store_staged<tile_bytes, alignof(T)>(to, stage, static_cast<unsigned>(work.count * sizeof(T)), lane,
                                           memory);
    });
  }
}

template <class Source, class Memory>
THRUST_EXT_HOST_DEVICE void prefetch_element([[maybe_unused]] const Source& source,
                                             [[maybe_unused]] size_t index, [[maybe_unused]] Memory memory) {
  if constexpr (stored_bytes<Source> != 0) {
    memory.prefetch(source + index);
  }
}

// Element by element, as stock does.
template <class T, class Memory, class Op, class... Sources>
THRUST_EXT_HOST_DEVICE void transform_narrow(T* out, tile work, unsigned lane, [[maybe_unused]] Memory memory,
                                             Op& op, const Sources&... sources) {
  THRUST_EXT_NO_UNROLL
  for (unsigned i = lane + warp_threads; i < work.count; i += warp_threads) {
    (prefetch_element(sources, work.begin + i, memory), ...);
  }
  THRUST_EXT_NO_UNROLL
  for (unsigned i = lane; i < work.count; i += warp_threads) {
    detail::assign_result(out[work.begin + i], op, sources[work.begin + i]...);
  }
}

// The shape of a transform's tiles follows from its element types alone, because the host must know it.
template <bool ForRows, class T, class... Sources>
struct transform_shape {
  static constexpr size_t largest_input_bytes = [] {
    size_t bytes = 0;
    ((bytes = larger(bytes, stored_bytes<Sources>)), ...);
    return bytes;
  }();
  static constexpr transform_tuning tuning = tune_transform(sizeof(T), largest_input_bytes, ForRows);
  static constexpr size_t chunk_elements = tuning.chunk_elements;
  static constexpr size_t chunks_per_thread = tuning.chunks_per_thread;
  // The compiler does not merge loads through references, and they coalesce best in small chunks.
  static constexpr size_t reference_chunk_elements = min_chunk_elements(sizeof(T));
};

template <class Shape, class T, class Memory, class Op, class... Sources>
THRUST_EXT_HOST_DEVICE void transform_tile(T* out, tile work, unsigned thread, Memory memory, Op& op,
                                           const Sources&... sources) {
  const unsigned lane = thread % warp_threads;
  constexpr size_t thread_elements = Shape::chunk_elements * Shape::chunks_per_thread;
  if constexpr (assigns_as_bytes<T, call_result_t<Op, argument_t<Sources>...>>) {
    constexpr bool copies = ignores_addresses<Op, argument_t<Sources>...>;
    constexpr size_t chunk_elements = copies ? Shape::chunk_elements : Shape::reference_chunk_elements;
    constexpr size_t chunks = thread_elements / chunk_elements;
    // Loads through references overlap only when no bounds check stands between them.
    constexpr auto full_count = static_cast<unsigned>(warp_threads * thread_elements);
    if (work.is_body && (copies || work.count == full_count)) {
      const tile body{work.begin, copies ? work.count : full_count, true};
      transform_chunks<chunk_elements, chunks>(
          out, body, thread, memory, op,
          chunk_reader<Sources, chunk_elements, chunks, (copies && loads_as_words<Sources, chunk_elements>)>(
              sources, body, lane, memory)...);
      return;
    }
  }
  transform_narrow(out, work, lane, memory, op, sources...);
}

template <size_t ChunkElements, class Source>
THRUST_EXT_HOST_DEVICE bool loads_past_chunks([[maybe_unused]] const Source& source,
                                              [[maybe_unused]] size_t index) {
  if constexpr (loads_as_words<Source, ChunkElements>) {
    return address_of(source + index) % alignment_of(ChunkElements * stored_bytes<Source>, max_word_bytes) !=
           0;
  } else {
    return false;
  }
}

// The body starts on a boundary of the output. Where an input is then misaligned, the head and the tail
// grow until its aligned words lie within it: a word is never longer than a chunk.
template <size_t ChunkElements, size_t AlignmentBytes, class T, class... Sources>
THRUST_EXT_HOST_DEVICE run_split split_transform(const T* out, size_t count, const Sources&... sources) {
  const size_t head = smaller(count, elements_to_boundary<sizeof(T)>(address_of(out), AlignmentBytes));
  if (!(loads_past_chunks<ChunkElements>(sources, head) || ...)) {
    return split_run(count, head, ChunkElements);
  }
  const size_t margin = smaller(count, ChunkElements);
  run_split split = split_run(
      count - margin, margin + elements_to_boundary<sizeof(T)>(address_of(out + margin), AlignmentBytes),
      ChunkElements);
  split.tail += margin;
  return split;
}

// Tile 0 is the head and tile 1 the tail. The others cut up the body, and are empty past its end.
inline constexpr size_t edge_tiles = 2;

THRUST_EXT_HOST_DEVICE inline tile tile_of(const run_split& split, size_t index, unsigned tile_elements) {
  if (index < edge_tiles) {
    return index == 0 ? tile{0, static_cast<unsigned>(split.head), false}
                      : tile{split.head + split.body, static_cast<unsigned>(split.tail), false};
  }
  const size_t offset = smaller((index - edge_tiles) * tile_elements, split.body);
  return {split.head + offset, static_cast<unsigned>(smaller(tile_elements, split.body - offset)), true};
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
