// For each month of a table of sales: SELECT shop, SUM(cents) WHERE day is in that month GROUP BY shop.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include "program.h"

namespace sales {

template <class T>
using column = thrust::device_vector<T>;

constexpr unsigned months = 36;
constexpr unsigned shops = 5000;

template <class T>
struct random_below {
  unsigned seed;
  unsigned limit;

  __host__ __device__ T operator()(std::ptrdiff_t row) const {
    return static_cast<T>(noise(seed, static_cast<int>(row)) % limit);
  }
};

struct in_month {
  int month;

  __host__ __device__ bool operator()(short day) const { return day >= 30 * month && day < 30 * (month + 1); }
};

inline void run(int rows) {
  column<short> day(static_cast<size_t>(rows));
  column<int> shop(day.size());
  column<long long> cents(day.size());
  thrust::tabulate(day.begin(), day.end(), random_below<short>{1, 30 * months});
  thrust::tabulate(shop.begin(), shop.end(), random_below<int>{2, shops});
  thrust::tabulate(cents.begin(), cents.end(), random_below<long long>{3, 100'000});

  column<int> chosen_shop(day.size());
  column<long long> chosen_cents(day.size());
  column<int> group_shop(shops);
  column<long long> group_cents(shops);
  for (int month = 0; month < static_cast<int>(months); ++month) {
    const std::ptrdiff_t chosen = thrust::count_if(day.begin(), day.end(), in_month{month});
    if (chosen == 0) {
      continue;
    }
    const auto table = thrust::make_zip_iterator(shop.begin(), cents.begin());
    thrust::copy_if(table, table + rows, day.begin(),
                    thrust::make_zip_iterator(chosen_shop.begin(), chosen_cents.begin()), in_month{month});
    thrust::sort_by_key(chosen_shop.begin(), chosen_shop.begin() + chosen, chosen_cents.begin());
    const auto ends = thrust::reduce_by_key(chosen_shop.begin(), chosen_shop.begin() + chosen,
                                            chosen_cents.begin(), group_shop.begin(), group_cents.begin());
    const auto best = thrust::max_element(group_cents.begin(), ends.second) - group_cents.begin();
    const int best_shop = group_shop.begin()[best];
    std::printf("month %d: %td sales of %lld cents, most in shop %d\n", month, chosen,
                thrust::reduce(group_cents.begin(), ends.second), best_shop);
  }
}

}  // namespace sales

int main(int argc, char** argv) {
  return run_timed(argc, argv, sales::run);
}
