// Shortest paths from a few sources in a sparse graph, relaxing every edge until no distance changes.
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/fill.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/tabulate.h>

#include "program.h"

namespace graph {

using ints = thrust::device_vector<int>;

constexpr int unreached = 1 << 30;

struct random_degree {
  __host__ __device__ int operator()(std::ptrdiff_t vertex) const {
    return static_cast<int>(2 + noise(1, static_cast<int>(vertex)) % 5);
  }
};

// Most edges come from nearby, and one in eight from anywhere.
struct lay_edges {
  const int* first_edge;
  int* origin;
  int* length;
  int vertices;

  __host__ __device__ void operator()(int vertex) const {
    const auto count = static_cast<unsigned>(vertices);
    for (int edge = first_edge[vertex]; edge < first_edge[vertex + 1]; ++edge) {
      const unsigned nearby = static_cast<unsigned>(vertex) + count - 50 + noise(2, edge) % 101;
      origin[edge] = static_cast<int>((noise(3, edge) % 8 == 0 ? noise(4, edge) : nearby) % count);
      length[edge] = static_cast<int>(1 + noise(5, edge) % 100);
    }
  }
};

struct relax {
  const int* first_edge;
  const int* origin;
  const int* length;
  const int* distance;

  __host__ __device__ int operator()(std::ptrdiff_t vertex) const {
    int best = distance[vertex];
    for (int edge = first_edge[vertex]; edge < first_edge[vertex + 1]; ++edge) {
      const int through = distance[origin[edge]] + length[edge];
      best = through < best ? through : best;
    }
    return best;
  }
};

inline void run(int vertices) {
  ints first_edge(static_cast<size_t>(vertices) + 1);
  thrust::tabulate(first_edge.begin(), first_edge.end(), random_degree{});
  thrust::exclusive_scan(first_edge.begin(), first_edge.end(), first_edge.begin());
  const int edges = first_edge.back();
  ints origin(static_cast<size_t>(edges));
  ints length(origin.size());
  thrust::for_each_n(thrust::make_counting_iterator(0), vertices,
                     lay_edges{first_edge.data().get(), origin.data().get(), length.data().get(), vertices});

  ints distance(static_cast<size_t>(vertices));
  ints next(distance.size());
  for (int source = 0; source < 4; ++source) {
    thrust::fill(next.begin(), next.end(), unreached);
    next.begin()[vertices / 4 * source] = 0;
    int rounds = 0;
    do {
      distance.swap(next);
      thrust::tabulate(
          next.begin(), next.end(),
          relax{first_edge.data().get(), origin.data().get(), length.data().get(), distance.data().get()});
      ++rounds;
    } while (!thrust::equal(next.begin(), next.end(), distance.begin()));
    const long long lost = thrust::count(distance.begin(), distance.end(), unreached);
    std::printf("source %d: %d rounds, %lld unreached, total distance %lld\n", source, rounds, lost,
                thrust::reduce(distance.begin(), distance.end(), 0LL) - lost * unreached);
  }
}

}  // namespace graph

int main(int argc, char** argv) {
  return run_timed(argc, argv, graph::run);
}
