// An unknown functor's work is split as stock splits it.
#include <testing/support/device.h>
#include <thrust/generate.h>

namespace {

// Each task starts from a new copy of the generator, so the output shows where every task starts.
template <class Policy>
std::vector<int> places_in_tasks(const Policy& policy) {
  std::vector<int> places(100'003);
  tbb::task_arena(1).execute([&] {
    thrust::generate(policy, places.begin(), places.end(), [next = 0]() mutable { return next++; });
  });
  return places;
}

TEST(TbbTasks, OfAnUnknownFunctorAreStocks) {
  on_every_path([] { EXPECT_EQ(places_in_tasks(thrust::device), places_in_tasks(stock_device())); });
}

}  // namespace
