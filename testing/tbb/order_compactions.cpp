// With a policy, stock's compaction is a plain loop, and a predicate may see or change all that it has done.
#include <testing/support/threads.h>
#include <thrust/copy.h>

#include <set>

namespace in_order {

constexpr size_t count = 500'000;
std::vector<int> in;
std::vector<int> out;

// Returns how many elements are kept. They and the input must be stock's.
template <class Predicate>
long expect_stocks_loop(bool is_ours, Predicate predicate, const std::function<void()>& reset = [] {}) {
  std::vector<int> results[2];
  long kept = 0;
  for (std::vector<int>& result : results) {
    std::mt19937 random(1);
    in = random_numbers<int>(count, random);
    out.assign(count, 0);
    reset();
    const bool is_stock = &result == &results[0];
    const with_switches set(is_stock ? thrust_ext::detail::process::disables : 0);
    with_threads(4, [&] {
      const std::string trace = trace_of([&] {
        kept = thrust::copy_if(thrust::device, in.begin(), in.end(), out.begin(), predicate) - out.begin();
      });
      EXPECT_EQ(mentions(trace, "path=in_order"), is_ours && !is_stock);
    });
    result = out;
    result.insert(result.end(), in.begin(), in.end());
    result.push_back(static_cast<int>(kept));
  }
  EXPECT_TRUE(results[0] == results[1]);
  return kept;
}

TEST(OrderedCompactions, LetAPredicateRemember) {
  std::set<int> seen;
  EXPECT_EQ(expect_stocks_loop(
                false, [&](int x) { return seen.insert(x & 0xFFF).second; }, [&] { seen.clear(); }),
            0x1000);
  EXPECT_EQ(expect_stocks_loop(false, [i = 0](auto /*x*/) mutable { return i++ < 10; }), 10);
  EXPECT_EQ(expect_stocks_loop(true, [i = 0](int /*x*/) mutable { return i++ < 10; }), 10);
}

TEST(OrderedCompactions, LetAPredicateReadTheOutput) {
  expect_stocks_loop(true, [kept = 0U](int x) mutable {
    const bool differs = kept == 0 || ((x ^ out[kept - 1] >> 1) & 1) != 0;
    kept += differs ? 1 : 0;
    return differs;
  });
}

TEST(OrderedCompactions, LetAPredicateChangeTheElementsAhead) {
  expect_stocks_loop(true, [next = 1U](int x) mutable {
    in[next++ % count] ^= x >> 1;
    return (x & 1) != 0;
  });
}

TEST(OrderedCompactions, HaveWrittenAllBeforeAnException) {
  std::mt19937 random(2);
  in = random_numbers<int>(count, random);
  out.assign(count, 0);
  std::vector<int> expected(count);
  std::copy_if(in.begin(), in.begin() + 1001, expected.begin(), [](int x) { return x > 0; });
  const auto fails_late = [calls = 0](int x) mutable {
    return ++calls > 1001 ? throw std::domain_error("late") : x > 0;
  };
  EXPECT_EQ(refusal_of<std::domain_error>([&] {
              return thrust::copy_if(thrust::device, in.begin(), in.end(), out.begin(), fails_late);
            }),
            "late");
  EXPECT_TRUE(out == expected);
}

}  // namespace in_order
