// An unknown functor's work is split as stock splits it.
#include <testing/support/device.h>
#include <thrust/transform.h>

namespace {

// Each task starts from a new copy of the functor, so the output shows where every task starts.
template <class Policy>
std::vector<int> places_in_tasks(const Policy& policy) {
  const std::vector<int> in(100'003);
  std::vector<int> places(in.size());
  tbb::task_arena(1).execute([&] {
    thrust::transform(policy, in.begin(), in.end(), places.begin(),
                      [next = 0](int /*unused*/) mutable { return next++; });
  });
  return places;
}

TEST(TbbTasks, OfAnUnknownFunctorAreStocks) {
  on_every_path([] { EXPECT_EQ(places_in_tasks(thrust::device), places_in_tasks(stock_device())); });
}

}  // namespace
