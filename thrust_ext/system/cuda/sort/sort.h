// A sort on CUDA: survey the keys, and give CUB only the bits and the bytes that it needs.
#pragma once

#include <thrust_ext/system/cuda/fold/fold.h>
#include <thrust_ext/system/cuda/sort/keys.h>
#include <thrust_ext/system/cuda/sort/values.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// A survey is wasted on keys that use all their bits. After two such surveys in a row, a thread sorts
// `keys_per_survey` keys without one before it tries again.
class survey_credit {
 public:
  THRUST_EXT_PER_LIBRARY static survey_credit& of_thread() {
    static thread_local survey_credit only;
    return only;
  }

  bool allows_survey(size_t count) {
    keys_ += keys_ < 0 ? static_cast<std::ptrdiff_t>(count) : 0;
    return keys_ >= 0;
  }

  void settle(bool was_useful) { keys_ = was_useful ? keys_per_survey : keys_ - keys_per_survey; }

 private:
  std::ptrdiff_t keys_ = keys_per_survey;
};

// What the policy of a sort allows.
struct sort_leeway {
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

// `columns` are those of the keys.
template <class Call, class Policy, class Keys, class Values, class... Numbers>
outcome sort_on(Policy& policy, sort_leeway leeway, size_t count, Keys keys, Values values,
                const Numbers*... columns) {
  constexpr radix_shape shape = Call::shape;
  const size_t thread_count = count / resident_threads();
  if (thread_count < Call::gain.least_count || count > INT32_MAX) {
    return declined(reason::size);
  }
  if (cuda::needs_more_memory(shape) && !leeway.may_use_more_memory) {
    return declined(reason::scratch);
  }
  const unsigned useful_bits = cuda::max_useful_bits(shape, thread_count);
  const bit_survey<Numbers...> survey{Keys::is_packed ? 64 : useful_bits};
  auto found = survey.worst_case();
  const auto saves_passes = [&] { return !found.is_hopeless && found.width() <= useful_bits; };
  const bool surveys = thread_count >= cuda::least_surveyed_count(shape) && leeway.may_wait &&
                       survey_credit::of_thread().allows_survey(count);
  const bool gains_with_any_keys = Call::gain.way == path::gather && !Keys::is_packed;
  if (!surveys && !saves_passes() && !gains_with_any_keys) {
    return declined(reason::keys);
  }

  const fold_launcher<bit_survey<Numbers...>, const Numbers*...> surveyor(count);
  sorter<Keys, Values> sort(count, cuda::stream_of(policy), keys, values);
  std::optional<call_memory<Policy>> memory;
  try {
    memory.emplace(policy, sizeof(found), detail::larger(sort.scratch_bytes(), surveyor.scratch_bytes()));
  } catch (const std::bad_alloc&) {
    return declined(reason::scratch);
  }
  if (surveys) {
    found = surveyor.run(*memory, count, survey, columns...);
    survey_credit::of_thread().settle(saves_passes());
  }
  if (found.is_hopeless && Keys::is_packed) {
    return declined(reason::keys);
  }
  sort.run(found, memory->scratch());
  cuda::finish(policy);
  return detail::done(Call::gain.way == path::gather ? "indices" : "radix");
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
