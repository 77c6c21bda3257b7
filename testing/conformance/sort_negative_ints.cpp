// The host's sorts of negative ints, which older stock gets wrong. nvcc compiles this too, and it needs no
// GPU.
#include <testing/support/device.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/retag.h>
#include <thrust/sort.h>

#include <deque>

namespace {

const std::vector<int> mixed_signs{3, -1, 2, -5};
const std::vector<int> in_order{-5, -1, 2, 3};

template <class Range>
std::vector<int> ints_of(const Range& range) {
  return {range.begin(), range.end()};
}

TEST(NegativeInts, SortOnOneThreadWithAnyIterator) {
  thrust::host_vector<int> vector(mixed_signs);
  EXPECT_TRUE(mentions(trace_of([&] { thrust::sort(vector.begin(), vector.end()); }), "path=radix"));
  EXPECT_EQ(ints_of(vector), in_order);

#if !THRUST_EXT_HAS_DEVICE_CODE  // nvcc warns of these types in stock's own sort.
  std::deque<int> deque(mixed_signs.begin(), mixed_signs.end());
  std::vector<std::string> names{"c", "a", "b", "z"};
  thrust::stable_sort_by_key(thrust::host, deque.begin(), deque.end(), names.begin());
  EXPECT_EQ(ints_of(deque), in_order);
  EXPECT_EQ(names, (std::vector<std::string>{"z", "a", "b", "c"}));
#endif

  std::vector<int> scattered = mixed_signs;
  const int backwards[] = {3, 2, 1, 0};
  const auto first = thrust::make_permutation_iterator(scattered.data(), &backwards[0]);
  thrust::sort(thrust::seq, first, first + 4, thrust_ext::detail::stock_operators::greater<int>());
  EXPECT_EQ(scattered, in_order);
}

struct own_tag : thrust::host_execution_policy<own_tag> {};

// Stock's form is compiled too, and copies between its temporary arrays and these iterators.
TEST(NegativeInts, SortUnderTheProgramsOwnTag) {
  std::vector<int> keys = mixed_signs;
  const auto first = thrust::reinterpret_tag<own_tag>(keys.data());
  thrust::sort(first, first + 4);
  EXPECT_EQ(keys, in_order);
}

#if THRUST_EXT_HAS_CUDA
struct kernel_value {
  int number;
  kernel_value() = default;
  __device__ kernel_value(const kernel_value& other) : number(other.number) {}
  __device__ kernel_value& operator=(const kernel_value& other) {  // NOLINT(*-unhandled-self-assignment)
    number = other.number;
    return *this;
  }
  ~kernel_value() = default;
};

struct kernel_order {
  __device__ bool operator()(int a, int b) const { return a > b; }
};

// The host's sort is compiled for these calls too, and must not touch what only kernels can.
__global__ void sort_in_a_kernel(int* keys) {
  kernel_value values[4] = {};
  thrust::sort(thrust::seq, keys, keys + 4, kernel_order{});
  thrust::sort_by_key(thrust::seq, keys, keys + 4, &values[0]);
}

using NegativeIntsOnDevice = OnDevice;

TEST_F(NegativeIntsOnDevice, SortInAKernel) {
  const device_buffer buffer(4 * sizeof(int));
  copy_bytes(buffer.at(0), mixed_signs.data(), buffer.size());
  sort_in_a_kernel<<<1, 1>>>(buffer.at<int>(0));
  EXPECT_EQ(read_elements(buffer.at<int>(0), 4), in_order);
}
#endif

}  // namespace
