// One sum and nothing else: what thrust_ext costs a program as it starts.
#include <thrust/reduce.h>

#include "program.h"

int main(int argc, char** argv) {
  return run_timed(argc, argv, [](int elements) {
    const thrust::device_vector<float> ones(static_cast<size_t>(elements), 1);
    std::printf("%g\n", thrust::reduce(ones.begin(), ones.end(), 0.0));
  });
}
