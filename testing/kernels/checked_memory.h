// Runs a kernel's plan on the CPU, with every access checked.
#pragma once

#include <testing/support/checks.h>
#include <thrust_ext/system/cuda/words.h>

#include <functional>

namespace kernels = thrust_ext::detail::cuda;

// A host buffer aligned to 256 bytes, which counts the stores to each of its bytes.
class counted_buffer {
 public:
  explicit counted_buffer(size_t bytes) : storage_(bytes / 256 + 1), stores_(bytes, 0) {
    std::memset(at(0), guard_byte, bytes);
  }

  byte* at(size_t offset_bytes) { return reinterpret_cast<byte*>(storage_.data()) + offset_bytes; }
  size_t size() const { return stores_.size(); }
  size_t stored_bytes() const { return static_cast<size_t>(std::count(stores_.begin(), stores_.end(), 1)); }
  size_t narrow_bytes() const { return narrow_bytes_; }

  void store(byte* to, const void* from, size_t bytes) {
    if (thrust_ext::detail::address_of(to) % bytes != 0) {
      ADD_FAILURE() << "misaligned store of " << bytes << " bytes";
    }
    for (size_t i = 0; i < bytes; ++i) {
      ++stores_.at(static_cast<size_t>(to - at(0)) + i);
    }
    narrow_bytes_ += bytes < 4 ? bytes : 0;
    std::memcpy(to, from, bytes);
  }

  // The model holds guard bytes exactly where nothing may be stored.
  testing::AssertionResult stored_once_each(const byte_vector& model) {
    byte_vector expected_stores(model.size());
    std::transform(model.begin(), model.end(), expected_stores.begin(),
                   [](byte b) { return b != guard_byte; });
    if (auto counts = same_bytes(stores_, expected_stores); !counts) {
      return counts << " (counting stores)";
    }
    return same_bytes(byte_vector(at(0), at(size())), model);
  }

 private:
  std::vector<blob<256, 256>> storage_;
  byte_vector stores_;
  size_t narrow_bytes_ = 0;
};

// What the threads of one block share. The steps after a barrier run once every thread has reached it.
struct emulated_block {
  std::vector<blob<16, 16>> shared;
  std::vector<std::function<void()>> waiting;
};

struct emulated_memory {
  emulated_block* block = nullptr;

  template <size_t Bytes>
  byte* shared() const {
    block->shared.resize((Bytes + 15) / 16);
    return reinterpret_cast<byte*>(block->shared.data());
  }

  void after_block_barrier(std::function<void()> step) const { block->waiting.push_back(std::move(step)); }

  // A warp's first thread acts for all of its lanes.
  template <class Step>
  void each_lane(unsigned thread, const Step& step) const {
    for (unsigned lane = 0; thread % kernels::warp_threads == 0 && lane < kernels::warp_threads; ++lane) {
      step(lane);
    }
  }

  void prefetch(const void* /*address*/) const {}
};

// Thread 0 acts for its whole block, one thread after another.
struct emulated_threads {
  template <class Combine, class Work>
  static auto combine(unsigned /*thread*/, unsigned threads, const Combine& combiner, const Work& work) {
    auto total = work(0);
    for (unsigned thread = 1; thread < threads; ++thread) {
      total = thread % 2 == 0 ? combiner(total, work(thread)) : combiner(work(thread), total);
    }
    return total;
  }

  static bool ends_last(unsigned /*thread*/, unsigned& ended, unsigned blocks) { return ++ended == blocks; }
  static bool any(bool condition) { return condition; }
  static unsigned read(unsigned shared) { return shared; }
  static void raise(unsigned& shared, unsigned value) { shared = std::max(shared, value); }
};

struct checked_memory : emulated_memory {
  explicit checked_memory(counted_buffer& written, const byte* input = nullptr, size_t input_bytes = 0)
      : output(&written), input_begin(input), input_end(input + input_bytes) {}

  template <class Word>
  Word load(const byte* from) const {
    if (thrust_ext::detail::address_of(from) % sizeof(Word) != 0 || from < input_begin ||
        from + sizeof(Word) > input_end) {
      ADD_FAILURE() << "a load of " << sizeof(Word) << " bytes is misaligned or leaves the input";
      return {};
    }
    Word loaded;
    std::memcpy(&loaded, from, sizeof(Word));
    return loaded;
  }

  template <class Word>
  void store(byte* to, const Word& value) const {
    output->store(to, &value, sizeof(Word));
  }

  counted_buffer* output;
  const byte* input_begin;
  const byte* input_end;
};

template <class Plan, class Memory, class... Op>
void run_block(const Plan& plan, size_t block, Memory memory, Op&... op) {
  emulated_block state;
  memory.block = &state;
  for (unsigned thread = 0; thread < kernels::block_threads; ++thread) {
    plan.run(static_cast<unsigned>(block), thread, memory, op...);
  }
  for (const auto& step : state.waiting) {
    step();
  }
}

template <class Plan, class Memory, class... Op>
void run_grid(const Plan& plan, Memory memory, Op... op) {
  for (size_t block = 0; block < plan.blocks(); ++block) {
    run_block(plan, block, memory, op...);
  }
}
