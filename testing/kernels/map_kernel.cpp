// The map kernel's arithmetic, run on the CPU.
#include <testing/kernels/checked_memory.h>
#include <testing/support/functors.h>
#include <thrust_ext/system/cuda/map/kernel.h>
#include <numeric>

namespace {

template <class Out, class In>
void expect_random_transforms_exact(std::mt19937& random) {
  for (int round = 0; round < 60; ++round) {
    const size_t count = 1 + random() % (round % 2 == 0 ? 12'000 : 1000);
    const size_t in_offset = random() % 40 * alignof(In);
    const size_t out_offset = random() % 140 * alignof(Out);
    SCOPED_TRACE(testing::Message() << count << " elements, " << sizeof(In) << " bytes at +" << in_offset
                                    << " to " << sizeof(Out) << " bytes at +" << out_offset);
    counted_buffer input(in_offset + count * sizeof(In));
    std::memcpy(input.at(0), random_bytes(input.size(), random).data(), input.size());
    const auto* const in = reinterpret_cast<const In*>(input.at(in_offset));
    counted_buffer output(out_offset + count * sizeof(Out) + 64);

    size_t calls = 0;
    const auto op = [&](const In& x) { return ++calls, scramble<Out, In>{}(x); };
    auto* const out = reinterpret_cast<Out*>(output.at(out_offset));
    const kernels::map_plan<Out*, const In*> plan(out, count, 1 + random() % 2, in);
    run_grid(plan, checked_memory(output, input.at(in_offset), count * sizeof(In)), op);

    byte_vector model(output.size(), guard_byte);
    for (size_t i = 0; i < count; ++i) {
      model_fill(model, out_offset + i * sizeof(Out), 1, scramble<Out, In>{}(in[i]));
    }
    ASSERT_TRUE(same_bytes(byte_vector(output.at(0), output.at(output.size())), model));
    ASSERT_EQ(calls, count);
    if (kernels::starts_word(out + kernels::head_of(out, count)) &&
        !kernels::stores_directly<Out>) {  // Only the head and the tail are narrow.
      ASSERT_GE(output.stored_bytes() / sizeof(Out) + kernels::body_alignment_bytes +
                    (kernels::round_elements<Out*, const In*>),
                count);
    }
  }
}

TEST(MapKernel, RandomRangesOfEveryShape) {
  std::mt19937 random(4);
  expect_random_transforms_exact<blob<1>, blob<1>>(random);
  expect_random_transforms_exact<blob<4, 4>, blob<1>>(random);
  expect_random_transforms_exact<blob<8, 8>, blob<1>>(random);
  expect_random_transforms_exact<blob<1>, blob<3>>(random);
  expect_random_transforms_exact<blob<2, 2>, blob<8, 4>>(random);
  expect_random_transforms_exact<blob<3>, blob<3>>(random);
  expect_random_transforms_exact<blob<12, 4>, blob<12, 4>>(random);
  expect_random_transforms_exact<blob<16>, blob<16>>(random);
  expect_random_transforms_exact<blob<64, 16>, blob<7>>(random);
}

TEST(MapKernel, TilesReachPast32Bits) {
  constexpr size_t count = (size_t{1} << 35) + 77;
  const kernels::tile last = kernels::tile_of(1 + count / 512, 5, count, 512);
  EXPECT_EQ(last.begin, (size_t{1} << 35) + 5);
  EXPECT_EQ(last.count, 72U);
  EXPECT_EQ(kernels::tile_of(2 + count / 512, 5, count, 512).count, 0U);
}

template <size_t Bytes>
void expect_first_boundary_found() {
  for (size_t address = 0; address < 256; ++address) {
    const size_t found = thrust_ext::detail::elements_to_boundary<Bytes>(address, 64);
    size_t best = 0;
    for (size_t i = 1; i < 64; ++i) {
      best = (address + i * Bytes) % 64 < (address + best * Bytes) % 64 ? i : best;
    }
    EXPECT_EQ(found, best) << Bytes << " bytes at " << address;
  }
}

TEST(Split, FindsTheFirstElementNearestABoundary) {
  for_each_type<blob<1>, blob<3>, blob<8>, blob<12>, blob<100>, blob<128>>(
      [](auto type) { expect_first_boundary_found<sizeof(type)>(); });
}

}  // namespace
