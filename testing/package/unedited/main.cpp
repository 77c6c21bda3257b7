#include <thrust/count.h>
#include <vector>

bool fill_in_library(int value);

int main() {
  const std::vector<int> ones(5000, 1);
  return fill_in_library(7) && thrust::count(ones.begin(), ones.end(), 1) == 5000 ? 0 : 1;
}
