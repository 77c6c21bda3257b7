#include <thrust_ext/distributed.h>

#include <cstdio>

int main() try {
  const thrust_ext::distributed_vector<int> values(10, {thrust_ext::place::cuda(1000)});
} catch (const std::invalid_argument& error) {
  std::puts(error.what());
}
