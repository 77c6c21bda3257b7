// How a sort's values follow their keys. `stage` returns the items that CUB moves, and may make them in
// `room`. `finish` takes the sorted items. By then it may use the `spare` memory, which holds CUB's second
// arrays.
#pragma once

#include <thrust_ext/system/cuda/sort/keys.h>
#include <cuda/std/tuple>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// One column or none, which CUB moves where it is.
template <class Value>
struct plain_values {
  using item = Value;
  static constexpr bool is_staged = false;
  static constexpr size_t spare_row_bytes = 0;

  Value* values = nullptr;

  item* stage(size_t /*count*/, byte* /*room*/, cudaStream_t /*stream*/) const { return values; }

  void finish([[maybe_unused]] const item* sorted, [[maybe_unused]] size_t count, byte* /*room*/,
              byte* /*spare*/, [[maybe_unused]] cudaStream_t stream) const {
    if constexpr (!std::is_same_v<Value, no_item>) {
      cuda::copy_unless_there(values, sorted, count, stream);
    }
  }
};

// Several columns, which CUB moves as an array of tuples.
template <class... Values>
struct zipped_values {
  using item = ::cuda::std::tuple<Values...>;
  static constexpr bool is_staged = true;
  static constexpr size_t spare_row_bytes = 0;

  ::cuda::std::tuple<Values*...> columns;

  item* stage(size_t count, byte* room, cudaStream_t stream) const {
    cuda::for_each_index(count, stream, join{*this, reinterpret_cast<item*>(room)});
    return reinterpret_cast<item*>(room);
  }

  void finish(const item* sorted, size_t count, byte* /*room*/, byte* /*spare*/, cudaStream_t stream) const {
    cuda::for_each_index(count, stream, split{*this, sorted, nullptr});
  }

  void gather(const std::uint32_t* sources, size_t count, byte* spare, cudaStream_t stream) const {
    cuda::for_each_index(count, stream, split{*this, stage(count, spare, stream), sources});
  }

  template <size_t... Column>
  __device__ ::cuda::std::tuple<Values&...> row_at(size_t row,
                                                   std::index_sequence<Column...> /*columns*/) const {
    return ::cuda::std::tie(::cuda::std::get<Column>(columns)[row]...);
  }

  struct join {
    zipped_values values;
    item* tuples;

    __device__ void operator()(size_t row) const {
      tuples[row] = values.row_at(row, std::index_sequence_for<Values...>{});
    }
  };

  struct split {
    zipped_values values;
    const item* tuples;
    const std::uint32_t* sources;

    __device__ void operator()(size_t row) const {
      const item whole = tuples[sources == nullptr ? row : sources[row]];
      values.row_at(row, std::index_sequence_for<Values...>{}) = whole;
    }
  };
};

// One column of wide values. A thread gathers one word, so that a warp's accesses lie side by side.
template <class Value>
struct wide_values {
  using item = Value;
  static constexpr size_t word_bytes = detail::alignment_of(sizeof(Value), max_word_bytes);

  Value* values;

  void gather(const std::uint32_t* sources, size_t count, byte* spare, cudaStream_t stream) const {
    auto* const bytes = reinterpret_cast<byte*>(values);
    cuda::copy_unless_there(spare, bytes, count * sizeof(Value), stream);
    if ((detail::address_of(values) | detail::address_of(spare)) % word_bytes == 0) {
      gather_in<word_bytes>(sources, count, spare, stream);
    } else {
      gather_in<detail::smaller(alignof(Value), word_bytes)>(sources, count, spare, stream);
    }
  }

  template <size_t Bytes>
  void gather_in(const std::uint32_t* sources, size_t count, const byte* copy, cudaStream_t stream) const {
    cuda::for_each_index(count * (sizeof(Value) / Bytes), stream,
                         step<Bytes>{reinterpret_cast<byte*>(values), copy, sources});
  }

  template <size_t Bytes>
  struct step {
    byte* to;
    const byte* from;
    const std::uint32_t* sources;

    __device__ void operator()(size_t index) const {
      using part = std::conditional_t<Bytes >= 4, word<detail::larger(Bytes, 4)>, unsigned_of<8 * Bytes>>;
      constexpr size_t parts = sizeof(Value) / Bytes;
      reinterpret_cast<part*>(to)[index] =
          reinterpret_cast<const part*>(from)[sources[index / parts] * parts + index % parts];
    }
  };
};

// CUB moves only the number of each row, and `Values` are gathered once at the end.
template <class Values>
struct indexed_values {
  using item = std::uint32_t;
  static constexpr bool is_staged = true;
  static constexpr size_t spare_row_bytes = sizeof(typename Values::item);

  Values values;

  item* stage(size_t count, byte* room, cudaStream_t stream) const {
    cuda::for_each_index(count, stream, number{reinterpret_cast<item*>(room)});
    return reinterpret_cast<item*>(room);
  }

  void finish(const item* sorted, size_t count, byte* room, byte* spare, cudaStream_t stream) const {
    cuda::copy_unless_there(reinterpret_cast<item*>(room), sorted, count, stream);
    values.gather(reinterpret_cast<item*>(room), count, spare, stream);
  }

  struct number {
    item* indices;

    __device__ void operator()(size_t row) const { indices[row] = static_cast<item>(row); }
  };
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
