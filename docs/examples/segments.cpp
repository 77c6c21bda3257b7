// Fills and transforms vectors that are spread over places.
#include <thrust_ext/distributed.h>

#include <numeric>
#include <vector>

int main() {
  // [example]
  using thrust_ext::place;
  thrust_ext::distributed_vector<int> counts(1000);  // On every GPU, or else on the host.
  thrust_ext::distributed_vector<int> doubled(1005, {place::host(), place::host()});

  const thrust_ext::event ones = thrust_ext::fill_async(counts, 1);
  const thrust_ext::event marks = thrust_ext::fill_async(doubled.begin(), doubled.begin() + 5, -1);
  thrust_ext::when_all({ones, marks}).wait();

  thrust_ext::transform(counts, doubled.begin() + 5, thrust::placeholders::_1 * 2);

  std::vector<int> result(doubled.size());
  thrust_ext::copy(doubled.begin(), doubled.end(), result.begin());
  // [/example]

  return std::accumulate(result.begin(), result.end(), 0) == 1995 ? 0 : 1;
}
