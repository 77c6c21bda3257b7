// CUB's radix sort over some of the bits, and the small steps that run before and after it.
#pragma once

#include <thrust_ext/detail/fold/bit_survey.h>
#include <thrust_ext/system/cuda/status.h>
#include <cub/device/device_for.cuh>
#include <cub/device/device_radix_sort.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

using no_item = CUB_NS_QUALIFIER::NullType;

// The room that an array takes in scratch memory, so that the next one is aligned too.
template <class T>
constexpr size_t room_for(size_t count) {
  return std::is_same_v<T, no_item> ? 0 : detail::round_up(count * sizeof(T), scratch_alignment_bytes);
}

template <class Step>
void for_each_index(size_t count, cudaStream_t stream, const Step& step) {
  cuda::check(CUB_NS_QUALIFIER::DeviceFor::Bulk(count, step, stream), "thrust_ext: failed to start a sort");
}

template <class T>
void copy_unless_there(T* to, const T* from, size_t count, cudaStream_t stream) {
  if (to != from) {
    cuda::check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream),
                "thrust_ext: failed to copy in a sort");
  }
}

// An item is what moves along with its key.
template <class Key, class Item, bool IsDescending>
class radix_passes {
 public:
  radix_passes(size_t count, cudaStream_t stream) : count_(count), stream_(stream) {
    call_cub(nullptr, {0, 8 * sizeof(Key)});
  }

  size_t scratch_bytes() const { return room_for<Key>(count_) + room_for<Item>(count_) + cub_bytes_; }

  void run(Key* keys, Item* items, bit_span bits, byte* scratch) {
    byte* const other_items = scratch + room_for<Key>(count_);
    keys_ = {keys, reinterpret_cast<Key*>(scratch)};
    items_ = {items, reinterpret_cast<Item*>(other_items)};
    call_cub(other_items + room_for<Item>(count_), bits);
  }

  // After an odd number of passes, these lie in the scratch memory.
  const Key* sorted_keys() { return keys_.Current(); }
  const Item* sorted_items() { return items_.Current(); }

 private:
  void call_cub(void* scratch, bit_span bits) {
    using sort = CUB_NS_QUALIFIER::DeviceRadixSort;
    const auto count =
        static_cast<std::uint32_t>(count_);  // Stock's 64 bits make each pass a twentieth slower.
    const auto begin = static_cast<int>(bits.shift);
    const auto end = static_cast<int>(bits.shift + bits.width);
    cudaError_t status = cudaSuccess;
    if constexpr (std::is_same_v<Item, no_item> && IsDescending) {
      status = sort::SortKeysDescending(scratch, cub_bytes_, keys_, count, begin, end, stream_);
    } else if constexpr (std::is_same_v<Item, no_item>) {
      status = sort::SortKeys(scratch, cub_bytes_, keys_, count, begin, end, stream_);
    } else if constexpr (IsDescending) {
      status = sort::SortPairsDescending(scratch, cub_bytes_, keys_, items_, count, begin, end, stream_);
    } else {
      status = sort::SortPairs(scratch, cub_bytes_, keys_, items_, count, begin, end, stream_);
    }
    cuda::check(status, "thrust_ext: failed to start a sort");
  }

  size_t count_;
  cudaStream_t stream_;
  size_t cub_bytes_ = 0;
  CUB_NS_QUALIFIER::DoubleBuffer<Key> keys_;
  CUB_NS_QUALIFIER::DoubleBuffer<Item> items_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
