// Two sorts: of numbers, and of structs with a comparator.
#include <thrust/device_vector.h>
#include <thrust/sort.h>

struct particle {
  float depth;
  int id;
};

struct is_nearer {
  __host__ __device__ bool operator()(const particle& a, const particle& b) const {
    return a.depth < b.depth;
  }
};

void sort_both(thrust::device_vector<int>& numbers, thrust::device_vector<particle>& particles) {
  thrust::sort(numbers.begin(), numbers.end());
  thrust::sort(particles.begin(), particles.end(), is_nearer{});
}
