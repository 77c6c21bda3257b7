// A sort on CUDA: survey the keys, and give CUB only the bits and the bytes that it needs.
#pragma once

#include <thrust_ext/system/cuda/fold/fold.h>
#include <thrust_ext/system/cuda/sort/values.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// A survey of a sort's keys takes a hundredth as long as sorting this many, or less.
inline constexpr std::ptrdiff_t keys_per_survey = std::ptrdiff_t{1} << 27;

// A sort on CUDA, whose keys are numbers and whose values are plain data.
struct radix_shape {
  footprint keys;
  footprint values;
  bool has_float_keys;
};

// A survey keeps two words in registers for each column.
inline constexpr size_t max_key_columns = 8;

// Narrower values are quicker to carry through every pass than to gather, and so are those of a sort with few
// passes.
constexpr bool gathers_values(const radix_shape& sort) {
  return sort.values.bytes >= 16 && sort.keys.bytes * sort.values.bytes >= 64;
}

// From this count on, a survey of the keys is likely to save more than it costs. Of plain keys, only a wide
// integer may well leave whole bytes unused.
constexpr size_t least_surveyed_count(const radix_shape& sort) {
  constexpr size_t least_zips = 4;
  constexpr size_t least_bytes = 128;
  const size_t moved_bytes =
      sort.keys.bytes + (gathers_values(sort) ? sizeof(std::uint32_t) : sort.values.bytes);
  return sort.keys.runs > 1                           ? least_zips
         : sort.has_float_keys || sort.keys.bytes < 4 ? SIZE_MAX
                                                      : ceil_div(least_bytes, moved_bytes);
}

// With more bits than this, a survey has saved nothing. A pass sorts by 8, and an odd number of passes needs
// a copy back. Stock merge-sorts a zip, which takes longer for each key as the count grows.
constexpr unsigned max_useful_bits(const radix_shape& sort, size_t count) {
  if (sort.keys.runs > 1) {
    return count >= 16 ? 64 : count >= 8 ? 48 : 40;
  }
  return 8 * static_cast<unsigned>(larger(sort.keys.bytes, 2) - 2);
}

constexpr bool needs_more_memory(const radix_shape& sort) {
  return sort.keys.runs > 1 || (gathers_values(sort) && sort.keys.bytes < 4);
}

// The least count is for each thread that the GPU runs at once.
constexpr verdict choose_sort(const radix_shape& sort) {
  const size_t least_surveyed = least_surveyed_count(sort);
  const size_t least_gathered = sort.values.bytes >= 32 ? 1 : sort.values.bytes >= 24 ? 2 : 8;
  const size_t least = gathers_values(sort) && sort.keys.runs == 1 ? least_gathered : least_surveyed;
  return sort.keys.runs > max_key_columns ? leave(reason::element)
         : least == SIZE_MAX              ? leave(reason::as_fast)
                                          : take(least);
}

// A survey is wasted on keys that use all their bits. After two such surveys in a row, a thread sorts
// `keys_per_survey` keys without one before it tries again.
class survey_credit {
 public:
  THRUST_EXT_PER_LIBRARY static survey_credit& of_thread() {
    static thread_local survey_credit only;
    return only;
  }

  void count_keys(size_t count) { keys_ += keys_ < 0 ? static_cast<std::ptrdiff_t>(count) : 0; }
  bool allows_survey() const { return keys_ >= 0; }

  void count_survey(bool was_useful) { keys_ = was_useful ? keys_per_survey : keys_ - keys_per_survey; }

 private:
  std::ptrdiff_t keys_ = keys_per_survey;
};

// What the policy of a sort allows.
struct sort_permissions {
  // A survey waits for the stream.
  bool may_wait;
  // Stock's sort would fit the program's own allocator, and a larger one might not.
  bool may_use_more_memory;
};

template <class Keys, class Values>
class sorter {
 public:
  sorter(size_t count, cudaStream_t stream, Keys keys, Values values)
      : count_(count), stream_(stream), keys_(keys), values_(values), passes_(count, stream) {}

  size_t scratch_bytes() const {
    return key_room() + item_room() +
           detail::larger(passes_.scratch_bytes(), count_ * Values::spare_row_bytes);
  }

  template <class Bits>
  void run(const Bits& found, byte* scratch) {
    if (const bit_span bits = Keys::bits_to_sort(found); bits.width != 0) {
      byte* const items = scratch + key_room();
      byte* const spare = items + item_room();
      passes_.run(keys_.stage(found, count_, scratch, stream_), values_.stage(count_, items, stream_), bits,
                  spare);
      keys_.finish(passes_.sorted_keys(), count_, stream_);
      values_.finish(passes_.sorted_items(), count_, items, spare, stream_);
    }
  }

 private:
  using key = typename Keys::key;
  using item = typename Values::item;

  size_t key_room() const { return Keys::is_packed ? cuda::room_for<key>(count_) : 0; }
  size_t item_room() const { return Values::is_staged ? cuda::room_for<item>(count_) : 0; }

  size_t count_;
  cudaStream_t stream_;
  Keys keys_;
  Values values_;
  radix_passes<key, item, Keys::is_descending> passes_;
};

template <bool IsDescending, class KeyColumns, class ValueColumns>
struct sorts;

template <bool IsDescending, class... Numbers, class... Values>
struct sorts<IsDescending, ::cuda::std::tuple<Numbers*...>, ::cuda::std::tuple<Values*...>> {
  static constexpr radix_shape shape{total_footprint<Numbers*...>, total_footprint<Values*...>,
                                     (std::is_floating_point_v<Numbers> || ...)};
  static constexpr size_t element_bytes = shape.keys.bytes + shape.values.bytes;
  static constexpr verdict per_thread =
      (has_number_code<Numbers> && ...) ? cuda::choose_sort(shape) : leave(reason::element);
  static constexpr verdict gain = per_thread.why == reason::none ? take() : per_thread;

  static reason why_not_now(size_t count, sort_permissions policy, Numbers*... numbers, Values*... values) {
    [[maybe_unused]] const auto overlaps_keys = [&](const auto* column) {
      return (detail::overlap(column, numbers, count) || ...);
    };
    constexpr bool needs_more = cuda::needs_more_memory(shape);
    if (count / resident_threads() < per_thread.least_count || count > INT32_MAX) {
      return reason::size;
    }
    if ((overlaps_keys(values) || ...)) {
      return reason::overlap;
    }
    if (needs_more && !policy.may_use_more_memory) {
      return reason::scratch;
    }
    survey_credit::of_thread().count_keys(count);
    const bool gains_with_any_keys = gathers && !is_packed;
    return detail::unless(
        gains_with_any_keys || surveys(count, policy) || saves_passes(survey(count).worst_case(), count),
        reason::keys);
  }

  // It declines if there is no memory, or if the keys turn out not to fit the 64 bits that it has for each.
  template <class Policy>
  static outcome run(Policy& policy, bool /*found*/, size_t count, sort_permissions permissions,
                     Numbers*... numbers, Values*... values) {
    const fold_launcher<bit_survey<Numbers...>, const Numbers*...> surveyor(count);
    sorter sort(count, cuda::stream_of(policy), keys_in(numbers...), values_in(values...));
    auto found = survey(count).worst_case();
    std::optional<call_memory<Policy>> memory;
    try {
      memory.emplace(policy, sizeof(found), detail::larger(sort.scratch_bytes(), surveyor.scratch_bytes()));
    } catch (const std::bad_alloc&) {
      return reason::scratch;
    }
    if (surveys(count, permissions)) {
      found = surveyor.run(*memory, scratch_use::goes_on, count, survey(count), numbers...);
      survey_credit::of_thread().count_survey(saves_passes(found, count));
    }
    if (found.is_hopeless && is_packed) {
      return reason::keys;
    }
    sort.run(found, memory->scratch());
    cuda::finish(policy);
    return gathers ? "indices" : "radix";
  }

 private:
  static constexpr bool is_packed = sizeof...(Numbers) > 1;
  static constexpr bool gathers = cuda::gathers_values(shape);

  static unsigned useful_bits(size_t count) {
    constexpr radix_shape copy = shape;
    return cuda::max_useful_bits(copy, count / resident_threads());
  }

  static bit_survey<Numbers...> survey(size_t count) { return {is_packed ? 64 : useful_bits(count)}; }

  static bool saves_passes(const key_bits<sizeof...(Numbers)>& found, size_t count) {
    return !found.is_hopeless && found.width() <= useful_bits(count);
  }

  static bool surveys(size_t count, sort_permissions policy) {
    constexpr size_t least = cuda::least_surveyed_count(shape);
    return count / resident_threads() >= least && policy.may_wait &&
           survey_credit::of_thread().allows_survey();
  }

  static auto keys_in(Numbers*... numbers) {
    if constexpr (is_packed) {
      return packed_keys<IsDescending, Numbers...>{{numbers...}};
    } else {
      return plain_keys<Numbers..., IsDescending>{numbers...};
    }
  }

  static auto values_in(Values*... values) {
    if constexpr (sizeof...(Values) == 0) {
      return plain_values<no_item>{};
    } else if constexpr (sizeof...(Values) == 1) {
      using column = std::conditional_t<gathers, wide_values<Values...>, plain_values<Values...>>;
      return std::conditional_t<gathers, indexed_values<column>, column>{column{values...}};
    } else {
      using zip = zipped_values<Values...>;
      return std::conditional_t<gathers, indexed_values<zip>, zip>{zip{{values...}}};
    }
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
