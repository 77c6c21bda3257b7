// How the OpenMP system shares out a run.
#include <testing/support/device.h>
#include <thrust/transform.h>
#include <thrust_ext/fill.h>

#include <omp.h>

namespace {

// Which thread writes each element.
template <class Policy>
std::vector<int> writers(const Policy& policy) {
  const std::vector<int> in(100'003);
  std::vector<int> out(in.size());
  thrust::transform(policy, in.begin(), in.end(), out.begin(), [](int) { return omp_get_thread_num(); });
  return out;
}

TEST(OmpTeams, HaveTheProgramsSizeAndStocksShares) {
  const int threads = omp_get_max_threads();
  for (const int wanted : {1, 3}) {
    omp_set_num_threads(wanted);
    on_every_path([&] {
      const std::vector<int> ours = writers(thrust::device);
      EXPECT_EQ(ours, writers(stock_device()));
      EXPECT_EQ(ours.back(), wanted - 1);
    });
  }
  omp_set_num_threads(threads);
}

TEST(OmpTeams, FreePlacementCoversEachItemOnce) {
  using thrust_ext::detail::host::placement;
  const int threads = omp_get_max_threads();
  for (const int wanted : {1, 2, 5}) {
    omp_set_num_threads(wanted);
    for (const size_t items : {1U, 4U, 79U, 80U, 81U, 10'007U}) {
      std::vector<int> visits(items);
      const auto visit = [&](size_t begin, size_t end) {
        std::for_each(visits.data() + begin, visits.data() + end, [](int& count) { ++count; });
      };
      thrust_ext::detail::omp::team::split(items, 1, visit, placement::free);
      EXPECT_EQ(visits, std::vector<int>(items, 1)) << wanted << " threads";
    }
  }
  omp_set_num_threads(threads);
}

TEST(OmpTeams, ShareAFunctorThatChanges) {
  on_every_path([] {
    std::vector<int> tickets(100'000);
    thrust::transform(thrust::device, tickets.begin(), tickets.end(), tickets.begin(),
                      [next = 0](int) mutable { return __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED); });
    EXPECT_EQ(*std::max_element(tickets.begin(), tickets.end()), 99'999);
  });
}

TEST(OmpTeams, EachThreadOfARegionFillsAllOfItsOwnRange) {
  on_every_path([] {
    std::vector<int> values[3];
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 3; ++i) {
      values[i].resize(300'001);
      thrust::fill(thrust_ext::omp::par, values[i].begin(), values[i].end(), i + 1);
    }
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(values[i], std::vector<int>(300'001, i + 1));
    }
  });
}

TEST(OmpTeams, OneThreadOfARegionMayCallAlone) {
  std::vector<int> values(300'001);
#pragma omp parallel num_threads(2)
#pragma omp single nowait
  thrust::fill(thrust::device, values.begin(), values.end(), 5);
  EXPECT_EQ(values, std::vector<int>(300'001, 5));
}

}  // namespace
