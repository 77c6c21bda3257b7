// The arithmetic of the view and batch kernels, run on the CPU.
#include <testing/kernels/checked_memory.h>
#include <testing/support/functors.h>
#include <testing/support/shapes.h>
#include <thrust_ext/views/batch_kernel.h>
#include <thrust_ext/views/checks.h>
#include <thrust_ext/views/kernels.h>

namespace {

template <class T, size_t Rank>
thrust_ext::detail::pitched_view<T, Rank> view_in(counted_buffer& buffer, const placed_shape<Rank>& shape) {
  return {reinterpret_cast<T*>(buffer.at(shape.offset_bytes)), shape.extents, shape.pitch_bytes};
}

TEST(ViewKernels, FillsStoreEachByteOnce) {
  std::mt19937 random(10);
  for_each_type<blob<1>, blob<3>, blob<8, 8>, blob<100, 4>>([&](auto type) {
    using T = decltype(type);
    for (int round = 0; round < 40; ++round) {
      const placed_shape<3> shape(random_extents<3>(random), type, random);
      if (shape.elements() == 0 || shape.end_bytes > 1'000'000) {
        continue;
      }
      counted_buffer buffer(shape.end_bytes + 64);
      const T value = distinct_bytes<T>();
      run_grid(kernels::view_fill_plan<thrust_ext::detail::period_of<T>>(
                   buffer.at(shape.offset_bytes), checked_layout(view_in<T>(buffer, shape)), sizeof(T),
                   kernels::make_word_pattern(value)),
               checked_memory(buffer));
      ASSERT_TRUE(buffer.stored_once_each(shape.model(buffer.size(), [&](size_t) { return value; })));
    }
  });
}

TEST(ViewKernels, LongRowsHaveTheirEdgesStoredOnceAtEveryAlignment) {
  const auto value = distinct_bytes<blob<3>>();
  const size_t columns = kernels::min_edges_first_row_bytes / 3 + 1;
  for (size_t extra = 0; extra < 32; ++extra) {
    // The odd pitch starts the rows at each offset within a sector.
    const size_t pitch_bytes = 3 * (columns + 32) | 1U;
    counted_buffer buffer(32 * pitch_bytes);
    byte_vector model(buffer.size(), guard_byte);
    for (size_t row = 0; row < 32; ++row) {
      model_fill(model, row * pitch_bytes, columns + extra, value);
    }
    const thrust_ext::detail::pitched_view<blob<3>, 2> view(reinterpret_cast<blob<3>*>(buffer.at(0)),
                                                            {32, columns + extra}, {pitch_bytes, 3});
    run_grid(
        kernels::view_fill_plan<3>(buffer.at(0), checked_layout(view), 3, kernels::make_word_pattern(value)),
        checked_memory(buffer));
    ASSERT_TRUE(buffer.stored_once_each(model)) << columns + extra << " columns";
  }
}

TEST(ViewKernels, TransformsStayWithinTheirViews) {
  using T = blob<3>;
  std::mt19937 random(11);
  int tiled = 0;
  for (int round = 0; round < 60; ++round) {
    const indices<2> extents = random_extents<2>(random);
    const placed_shape<2> out(extents, T{}, random);
    const placed_shape<2> in(extents, byte{}, random);
    if (out.elements() == 0) {
      continue;
    }
    const byte_vector bytes = random_bytes(in.end_bytes, random);
    counted_buffer input(bytes.size());
    std::memcpy(input.at(0), bytes.data(), bytes.size());
    counted_buffer output(out.end_bytes + 64);
    const auto from = view_in<const byte>(input, in);
    const auto to = view_in<T>(output, out);
    using plan_type = kernels::view_map_plan<T, const byte>;
    if (!plan_type::suits(checked_layout(to, from))) {
      continue;
    }
    ++tiled;
    const plan_type plan(checked_layout(to, from), to.data_handle(), from.data_handle());
    run_grid(plan, checked_memory(output, from.data_handle(), in.end_bytes - in.offset_bytes),
             scramble<T, byte>{});
    ASSERT_TRUE(same_bytes(
        byte_vector(output.at(0), output.at(output.size())),
        out.model(output.size(), [&](size_t i) { return scramble<T, byte>{}(bytes[in.offset_of(i)]); })));
  }
  EXPECT_GT(tiled, 5);
}

TEST(BatchKernel, StoresEachByteOnce) {
  std::mt19937 random(12);
  counted_buffer buffer(3'000'000);
  byte_vector model(buffer.size(), guard_byte);
  kernels::batch_plan<7, true, 64> plan;
  for (size_t offset_bytes = 0; !plan.is_full();) {
    const size_t count = 1 + random() % (random() % 2 == 0 ? 6000 : 5);
    const auto value = distinct_bytes<blob<7>>(random());
    plan.add(buffer.at(offset_bytes), 7 * count, &value);
    model_fill(model, offset_bytes, count, value);
    offset_bytes += 7 * count + random() % 9;
  }
  run_grid(plan, checked_memory(buffer));
  EXPECT_TRUE(buffer.stored_once_each(model));
}

TEST(Divider, IsExactForEveryMagnitude) {
  std::mt19937_64 random(13);
  for (int round = 0; round < 100'000; ++round) {
    const size_t divisor = std::max<size_t>(1, random() >> (random() % 64));
    const size_t dividend = random() >> (random() % 64);
    const auto [quotient, remainder] = thrust_ext::detail::divider(divisor).divide(dividend);
    ASSERT_EQ(remainder, dividend % divisor);
    ASSERT_EQ(quotient, dividend / divisor);
  }
}

}  // namespace
