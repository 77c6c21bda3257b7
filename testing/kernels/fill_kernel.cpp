// The fill kernel's arithmetic, run on the CPU.
#include <testing/kernels/checked_memory.h>
#include <thrust_ext/system/cuda/fill/kernel.h>

#include <random>

namespace {

template <class T, size_t WordBytes>
using plan_for = kernels::fill_plan<thrust_ext::detail::period_of<T>, WordBytes>;

template <class T, size_t WordBytes>
void expect_kernel_exact(size_t offset_bytes, size_t count) {
  const T value = distinct_bytes<T>();
  counted_buffer buffer(offset_bytes + count * sizeof(T) + 64);
  run_grid(
      plan_for<T, WordBytes>(buffer.at(offset_bytes), count * sizeof(T), kernels::make_word_pattern(value)),
      checked_memory(buffer));
  byte_vector model(buffer.size(), guard_byte);
  model_fill(model, offset_bytes, count, value);
  EXPECT_TRUE(buffer.stored_once_each(model))
      << count << " x " << sizeof(T) << " bytes at +" << offset_bytes << " in words of " << WordBytes;
  EXPECT_LT(buffer.narrow_bytes(), kernels::body_alignment_bytes + WordBytes);
}

TEST(FillKernel, EveryOffsetAndShortLength) {
  for (size_t offset = 0; offset <= 130; ++offset) {
    for (size_t count = 0; count <= 150; ++count) {
      expect_kernel_exact<blob<2>, 16>(offset, count);
    }
  }
}

TEST(FillKernel, RandomRangesInEveryWordWidth) {
  std::mt19937 random(3);
  for_each_type<blob<1>, blob<3>, blob<12>, blob<16>, blob<33>, blob<100>, blob<512>, blob<8192>>(
      [&](auto type) {
        using T = decltype(type);
        for (size_t limit_bytes = 1000; limit_bytes < 5'000'000; limit_bytes *= 4) {
          const size_t offset_bytes = random() % 256;
          const size_t count = random() % limit_bytes / sizeof(T);
          expect_kernel_exact<T, 4>(offset_bytes, count);
          expect_kernel_exact<T, 8>(offset_bytes, count);
          expect_kernel_exact<T, 16>(offset_bytes, count);
        }
      });
}

// Checks stores against the pattern without making them, so the range need not exist.
struct sampling_memory : emulated_memory {
  const byte* first;
  blob<7> value;
  size_t* furthest_end;

  template <class Word>
  void store(byte* to, const Word& stored) const {
    const size_t offset = thrust_ext::detail::address_of(to) - thrust_ext::detail::address_of(first);
    for (size_t i = 0; i < sizeof(Word); ++i) {
      ASSERT_EQ(reinterpret_cast<const byte*>(&stored)[i], value.bytes[(offset + i) % 7]);
    }
    *furthest_end = std::max(*furthest_end, offset + sizeof(Word));
  }
};

TEST(FillKernel, OffsetsPast32Bits) {
  constexpr size_t bytes = 7 * ((size_t{1} << 32) + 19);
  counted_buffer anchor(1);
  const auto value = distinct_bytes<blob<7>>();
  const plan_for<blob<7>, 16> plan(anchor.at(5), bytes, kernels::make_word_pattern(value));
  size_t end = 0;
  for (size_t block = plan.blocks() - 14; block < plan.blocks(); ++block) {
    run_block(plan, block, sampling_memory{{}, anchor.at(5), value, &end});
  }
  EXPECT_EQ(end, bytes - (5 + bytes) % 16);
  run_block(plan, 0, sampling_memory{{}, anchor.at(5), value, &end});
  EXPECT_EQ(end, bytes);
}

}  // namespace
