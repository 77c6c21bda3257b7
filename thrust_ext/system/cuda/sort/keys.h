// A sort's keys: the survey of the bits in which they differ, and how those bits get to CUB and back.
#pragma once

#include <thrust_ext/detail/folds.h>
#include <thrust_ext/detail/number_code.h>
#include <thrust_ext/system/cuda/status.h>
#include <cub/device/device_for.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cuda/std/bit>
#include <cuda/std/tuple>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// The bits from the lowest that differs to the highest.
struct bit_span {
  unsigned shift;
  unsigned width;
  // The keys are small and of both signs. The span then ends at the lowest copy of the sign, which must be
  // flipped for the negative keys to come first.
  bool ends_with_sign = false;
};

template <size_t Columns>
struct key_bits {
  // The bits that are 1 in some code of each column, and those that are 0 in some.
  std::uint64_t ones[Columns];
  std::uint64_t zeros[Columns];
  // The bits in which some signed integer differs from its sign. For other numbers, all bits.
  std::uint64_t magnitudes[Columns];
  // Too many bits differ, or a float has no code that stands for it. The survey may have stopped there.
  bool is_hopeless;

  THRUST_EXT_HOST_DEVICE bit_span span(size_t column) const {
    const std::uint64_t differing = ones[column] & zeros[column];
    const auto shift = static_cast<unsigned>(differing == 0 ? 0 : ::cuda::std::countr_zero(differing));
    const auto end = static_cast<unsigned>(::cuda::std::bit_width(differing));
    const auto signed_end = static_cast<unsigned>(::cuda::std::bit_width(magnitudes[column])) + 1;
    return {shift, (signed_end < end ? signed_end : end) - shift, signed_end < end};
  }

  THRUST_EXT_HOST_DEVICE unsigned width() const {
    unsigned total = 0;
    for (size_t column = 0; column != Columns; ++column) {
      total += span(column).width;
    }
    return total;
  }
};

template <class Number>
inline constexpr std::uint64_t all_bits = UINT64_MAX >> (64 - 8 * sizeof(Number));

// The fold that finds those bits. A key has one number from each of its columns.
template <class... Numbers>
struct bit_survey {
  using traits = own_fold_traits;
  using result = key_bits<sizeof...(Numbers)>;
  static constexpr fold_kind kind = fold_kind::sum;
  static constexpr bool may_stop = true;

  unsigned max_width;

  // What may be assumed of keys that have not been surveyed.
  result worst_case() const {
    constexpr bool has_floats = (std::is_floating_point_v<Numbers> || ...);
    return {{all_bits<Numbers>...},
            {all_bits<Numbers>...},
            {all_bits<Numbers>...},
            has_floats || 8 * (sizeof(Numbers) + ...) > max_width};
  }

  THRUST_EXT_HOST_DEVICE static bool is_final(const result& found) { return found.is_hopeless; }
  THRUST_EXT_HOST_DEVICE static result start(const Numbers*... /*columns*/) { return {}; }

  THRUST_EXT_HOST_DEVICE result combine(result all, const result& other) const {
    for (size_t column = 0; column != sizeof...(Numbers); ++column) {
      all.ones[column] |= other.ones[column];
      all.zeros[column] |= other.zeros[column];
      all.magnitudes[column] |= other.magnitudes[column];
    }
    all.is_hopeless = all.is_hopeless || other.is_hopeless || all.width() > max_width;
    return all;
  }

  template <class Stretch>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take(result& found, Stretch part,
                                                            const Numbers*... columns) const {
    size_t column = 0;
    (take_column(found, column++, part, columns), ...);
    found.is_hopeless = found.is_hopeless || found.width() > max_width;
  }

 private:
  template <class Stretch, class Number>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE static void take_column(result& found, size_t column,
                                                                          Stretch part,
                                                                          const Number* numbers) {
    using coder = number_code<Number>;
    for (unsigned i = 0; i < part.size(); ++i) {
      const Number number = numbers[Stretch::offset(i)];
      found.ones[column] |= coder::of(number);
      found.zeros[column] |= static_cast<typename coder::code>(~coder::of(number));
      if constexpr (std::is_integral_v<Number> && std::is_signed_v<Number>) {
        found.magnitudes[column] |= coder::bits_of(static_cast<Number>(number < 0 ? ~number : number));
      } else {
        found.magnitudes[column] = UINT64_MAX;
      }
      if constexpr (std::is_floating_point_v<Number>) {
        // A NaN has no place in the order. Negative zero, and a subnormal that is flushed, equal zero.
        found.is_hopeless |= !(number < 0 || number > 0) && coder::bits_of(number) != 0;
      }
    }
  }
};

}  // namespace detail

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

template <class Number>
struct bit_flip {
  Number* to;
  const Number* from;
  Number bit;

  __device__ void operator()(size_t row) const { to[row] = from[row] ^ bit; }
};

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

// How a sort's keys get to CUB and back. `stage` returns the array that CUB sorts, and may make it in `room`.
// `finish` takes that array's sorted form.
// One column, which CUB sorts where it is.
template <class Number, bool IsDescending>
struct plain_keys {
  using key = Number;
  static constexpr bool is_packed = false;
  static constexpr bool is_descending = IsDescending;

  Number* numbers;
  // The copy of the sign that is flipped while CUB sorts, if there is one.
  std::uint64_t flipped = 0;

  static bit_span bits_to_sort(const key_bits<1>& found) {
    return found.is_hopeless ? bit_span{0, 8 * sizeof(Number)} : found.span(0);
  }

  key* stage(const key_bits<1>& found, size_t count, byte* /*room*/, cudaStream_t stream) {
    if (const bit_span bits = bits_to_sort(found); bits.ends_with_sign) {
      flipped = std::uint64_t{1} << (bits.shift + bits.width - 1);
      finish(numbers, count, stream);
    }
    return numbers;
  }

  void finish(const key* sorted, size_t count, cudaStream_t stream) const {
    if constexpr (std::is_integral_v<Number> && std::is_signed_v<Number> && sizeof(Number) >= 4) {
      if (flipped != 0) {
        cuda::for_each_index(count, stream, bit_flip<Number>{numbers, sorted, static_cast<Number>(flipped)});
        return;
      }
    }
    cuda::copy_unless_there(numbers, sorted, count, stream);
  }
};

// Joins the bits that differ in each of a key's numbers, the first column's at the top.
template <class... Numbers>
class key_packing {
 public:
  key_packing() = default;

  key_packing(const key_bits<sizeof...(Numbers)>& found, bool is_descending)
      : flip_(is_descending ? UINT64_MAX : 0) {
    unsigned place = 0;
    for (size_t column = sizeof...(Numbers); column-- != 0;) {
      const bit_span bits = found.span(column);
      field& each = fields_[column];
      if (bits.width != 0) {
        each = {UINT64_MAX >> (64 - bits.width), 0, 0, bits.shift, place};
        place += bits.width;
      }
      each.fixed_bits = found.ones[column] & ~found.zeros[column] & ~(each.mask << each.shift);
      if (bits.ends_with_sign) {
        constexpr std::uint64_t signs[] = {number_code<Numbers>::sign...};
        each.sign = std::uint64_t{1} << (bits.width - 1);
        each.fixed_bits |= signs[column];
      }
    }
  }

  THRUST_EXT_HOST_DEVICE std::uint64_t pack(Numbers... numbers) const {
    const field* next = fields_;
    std::uint64_t packed = 0;
    ((packed |= ((std::uint64_t{number_code<Numbers>::of(numbers)} >> next->shift & next->mask) ^ next->sign)
                << next->place,
      ++next),
     ...);
    return packed ^ flip_;
  }

  THRUST_EXT_HOST_DEVICE void unpack(std::uint64_t packed, Numbers&... numbers) const {
    const field* next = fields_;
    ((numbers = number_in<Numbers>(packed ^ flip_, *next++)), ...);
  }

 private:
  struct field {
    std::uint64_t mask;
    std::uint64_t fixed_bits;
    std::uint64_t sign;  // The field's top bit, if that is a copy of the sign.
    unsigned shift;      // In the number's code.
    unsigned place;      // In the packed key.
  };

  template <class Number>
  THRUST_EXT_HOST_DEVICE static Number number_in(std::uint64_t packed, const field& each) {
    const std::uint64_t code =
        ((packed >> each.place & each.mask) - each.sign) << each.shift ^ each.fixed_bits;
    return number_code<Number>::number_of(static_cast<typename number_code<Number>::code>(code));
  }

  field fields_[sizeof...(Numbers)] = {};
  std::uint64_t flip_ = 0;
};

// Several columns, packed into one. Both orders and all types then share CUB's kernels.
template <bool IsDescending, class... Numbers>
struct packed_keys {
  using key = std::uint64_t;
  static constexpr bool is_packed = true;
  static constexpr bool is_descending = false;

  ::cuda::std::tuple<Numbers*...> columns;
  key_packing<Numbers...> packing = {};

  static bit_span bits_to_sort(const key_bits<sizeof...(Numbers)>& found) { return {0, found.width()}; }

  key* stage(const key_bits<sizeof...(Numbers)>& found, size_t count, byte* room, cudaStream_t stream) {
    packing = {found, IsDescending};
    cuda::for_each_index(count, stream, step<key>{*this, reinterpret_cast<key*>(room)});
    return reinterpret_cast<key*>(room);
  }

  void finish(const key* sorted, size_t count, cudaStream_t stream) const {
    cuda::for_each_index(count, stream, step<const key>{*this, sorted});
  }

  // Unpacks keys that are const, and packs into those that are not.
  template <class Key>
  struct step {
    packed_keys keys;
    Key* packed;

    __device__ void operator()(size_t row) const { run(row, std::index_sequence_for<Numbers...>{}); }

    template <size_t... Column>
    __device__ void run(size_t row, std::index_sequence<Column...> /*columns*/) const {
      if constexpr (std::is_const_v<Key>) {
        keys.packing.unpack(packed[row], ::cuda::std::get<Column>(keys.columns)[row]...);
      } else {
        packed[row] = keys.packing.pack(::cuda::std::get<Column>(keys.columns)[row]...);
      }
    }
  };
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
