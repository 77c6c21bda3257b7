// The fold kernel's arithmetic, run on the CPU.
#include <testing/kernels/checked_memory.h>
#include <thrust_ext/detail/extreme_fold.h>
#include <thrust_ext/detail/folds.h>
#include <thrust_ext/system/cuda/fold/kernel.h>

#include <numeric>

namespace {

namespace folds = thrust_ext::detail;

// Each thread fetches its warp's tile for itself.
struct fold_memory : checked_memory {
  using checked_memory::checked_memory;

  template <class Step>
  void each_lane(unsigned /*thread*/, const Step& step) const {
    checked_memory::each_lane(0, step);
  }

  void await_lanes() const {}
};

template <bool IsKnown>
struct pretended_traits {
  static constexpr bool is_known = IsKnown;
  static constexpr bool is_cheap = IsKnown;
};

// Runs a few blocks in a random order, on a copy of `values` at a random address.
template <class Fold, class T>
typename Fold::result run_fold(Fold fold, const std::vector<T>& values, std::mt19937& random,
                               size_t unvisited = 0) {
  constexpr unsigned whole = kernels::fold_lane_elements(sizeof(T), Fold::traits::is_known);
  using plan_type = kernels::fold_plan<emulated_threads, typename Fold::result, whole, const T*>;
  const size_t offset = random() % 20 * sizeof(T);
  const size_t bytes = values.size() * sizeof(T);
  counted_buffer input(offset + bytes);
  std::memcpy(input.at(offset), values.data(), bytes);
  const kernels::fold_turns turns(values.size() - unvisited,
                                  random() % 4 == 0 ? kernels::min_fold_lane_elements : whole,
                                  1 + random() % 3);
  plan_type plan(turns, reinterpret_cast<const T*>(input.at(offset)));
  counted_buffer scratch(plan_type::scratch_bytes(plan.blocks()));
  std::memset(scratch.at(0), 0, std::min(scratch.size(), sizeof(kernels::fold_progress)));
  typename Fold::result result{};
  plan.write_to(&result, scratch.at(0), scratch.at(0));

  std::vector<unsigned> blocks(plan.blocks());
  std::iota(blocks.begin(), blocks.end(), 0U);
  std::shuffle(blocks.begin(), blocks.end(), random);
  for (const unsigned block : blocks) {
    emulated_block state;
    fold_memory memory(scratch, input.at(offset), bytes);
    memory.block = &state;
    plan.run(block, 0, memory, fold);
  }
  kernels::fold_progress left_behind{};
  std::memcpy(&left_behind, scratch.at(0), sizeof(left_behind));
  EXPECT_EQ(left_behind.final_turn_complement, 0U);
  return result;
}

template <class T, bool IsKnown>
void expect_random_folds_exact(std::mt19937& random) {
  using traits = pretended_traits<IsKnown>;
  constexpr size_t turn = kernels::block_threads * kernels::fold_lane_elements(sizeof(T), IsKnown);
  for (int round = 0; round < 12; ++round) {
    std::vector<T> values(round % 3 == 0 ? 2 + random() % 1100
                                         : turn * (2 + random() % 12) + random() % 2 * (random() % 40));
    SCOPED_TRACE(testing::Message() << values.size() << " elements of " << sizeof(T) << " bytes");
    std::generate(values.begin(), values.end(), [&] { return static_cast<T>(random() % 100); });
    const size_t match = random() % values.size();
    values[match] = values.back() = 100;

    size_t calls = 0;
    const auto is_small = [&](T x) { return ++calls, x < 50; };
    EXPECT_EQ(run_fold(folds::count_fold<traits, decltype(is_small), bool>{is_small}, values, random),
              std::count_if(values.begin(), values.end(), [](T x) { return x < 50; }));
    EXPECT_EQ(calls, values.size());

    const auto is_match = [](T x) { return x == 100; };
    EXPECT_EQ(run_fold(folds::search_fold<traits, decltype(is_match), folds::sought::match>{is_match}, values,
                       random),
              match);

    using extremes = folds::extreme_fold<traits, T, folds::order::ascending, folds::extreme::least,
                                         folds::extreme::greatest>;
    const auto found = run_fold(extremes{}, values, random);
    EXPECT_EQ(&values[found.indices[0]], &*std::min_element(values.begin(), values.end()));
    EXPECT_EQ(found.indices[1], match);

    std::sort(values.begin(), values.end());
    values[match] = -1;
    EXPECT_EQ(run_fold(folds::search_fold<traits, std::less<T>, folds::sought::descent>{}, values, random, 1),
              match - 1);
  }
}

TEST(FoldKernel, TurnsReachPast32Bits) {
  constexpr size_t count = (size_t{1} << 33U) + 77;
  constexpr unsigned last = count / (kernels::block_threads * 32);
  const kernels::fold_turns turns(count, 32, 1056);
  EXPECT_EQ(kernels::fold_turns::begin_of(last, 32), count - 77);
  EXPECT_TRUE(turns.is_whole(last - 1));
  EXPECT_FALSE(turns.is_whole(last));
}

TEST(FoldKernel, RandomRangesOfEveryShape) {
  std::mt19937 random(5);
  expect_random_folds_exact<std::int8_t, true>(random);
  expect_random_folds_exact<std::int8_t, false>(random);
  expect_random_folds_exact<std::int16_t, true>(random);
  expect_random_folds_exact<float, true>(random);
}

}  // namespace
