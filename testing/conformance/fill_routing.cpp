// Which fills come to thrust_ext, and which keep the meaning that the program gave them.
#include <testing/support/device.h>
#include <thrust/detail/temporary_array.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/retag.h>
#include <thrust_ext/fill.h>

#include <cuda/std/iterator>

namespace {

using FillRouting = OnDevice;
using OneThreadFills = WithNarrowVectors;

struct refusing_allocator {
  using value_type = char;
  static char* allocate(size_t /*bytes*/) { throw std::logic_error("a fill must not allocate"); }
  static void deallocate(char* /*memory*/, size_t /*bytes*/) {}
};

// `first` points to 20,000 ints that the policy can reach.
template <class Policy, class Read>
void expect_all_fills_taken(const Policy& policy, int* first, const std::string& system, Read read) {
  const std::string trace = trace_of([&] {
    thrust::fill(policy, first, first + 5000, 1);
    EXPECT_EQ(thrust::fill_n(policy, first + 5000, 5000, 2), first + 10000);
    thrust::uninitialized_fill(policy, first + 10000, first + 15000, 3);
    EXPECT_EQ(thrust::uninitialized_fill_n(policy, first + 15000, 5000, 4), first + 20000);
  });
  for (const char* algorithm : {"fill ", "fill_n ", "uninitialized_fill ", "uninitialized_fill_n "}) {
    EXPECT_TRUE(mentions(trace, "thrust_ext: algorithm=" + (algorithm + system) + " bytes=20000 path="));
  }
  EXPECT_EQ(std::count(trace.begin(), trace.end(), '\n'), 4);
  std::vector<int> expected;
  for (int value = 1; value <= 4; ++value) {
    expected.insert(expected.end(), 5000, value);
  }
  EXPECT_EQ(read(), expected);
}

template <class Policy>
void expect_taken_on_device(const Policy& policy) {
  const device_buffer buffer(80000);
  expect_all_fills_taken(policy, buffer.at<int>(0), device_system,
                         [&] { return read_elements(buffer.at<int>(0), 20000); });
}

template <class Policy>
void expect_taken_on_host(const Policy& policy, const std::string& system) {
  std::vector<int> values(20000);
  expect_all_fills_taken(policy, values.data(), system, [&] { return values; });
}

TEST_F(FillRouting, DevicePolicies) {
  refusing_allocator allocator;
  expect_taken_on_device(thrust::device);
  expect_taken_on_device(thrust::device(allocator));
  expect_taken_on_device(thrust_ext::device);
  expect_taken_on_device(thrust_ext::device(allocator));
#if THRUST_EXT_HAS_CUDA
  expect_taken_on_device(thrust::cuda::par.on(cudaStreamPerThread));
  expect_taken_on_device(thrust::cuda::par_nosync);
  expect_taken_on_device(thrust::cuda::par_nosync(allocator).on(cudaStreamPerThread));
  expect_taken_on_device(thrust_ext::cuda::par.on(cudaStreamPerThread));
  expect_taken_on_device(thrust_ext::cuda::par_nosync.on(cudaStreamPerThread));
#endif
}

TEST_F(OneThreadFills, HostPolicies) {
  refusing_allocator allocator;
  expect_taken_on_host(thrust::host, "system=cpp");
  expect_taken_on_host(thrust::seq, "system=seq");
  expect_taken_on_host(thrust::seq(allocator), "system=seq");
  expect_taken_on_host(thrust_ext::host, "system=cpp");
#if THRUST_EXT_HAS_TBB
  expect_taken_on_host(thrust::tbb::par, "system=tbb");
  expect_taken_on_host(thrust_ext::tbb::par, "system=tbb");
#endif
#if THRUST_EXT_HAS_OMP
  expect_taken_on_host(thrust::omp::par, "system=omp");
  expect_taken_on_host(thrust_ext::omp::par, "system=omp");
#endif
}

TEST_F(OneThreadFills, TheValueMayBeAnElementOfTheRange) {
  std::vector<int> values(100'000, 1);
  values[777] = 5;
  EXPECT_TRUE(
      mentions(trace_of([&] { thrust::fill(values.begin(), values.end(), values[777]); }), "system=cpp"));
  EXPECT_EQ(values, std::vector<int>(100'000, 5));
}

TEST_F(FillRouting, VectorsAreBuiltResizedAndAssignedByUs) {
  std::unique_ptr<thrust::device_vector<int>> values;
  const auto contents = [&] { return read_elements(values->data().get(), values->size()); };
  const auto expect_taken = [](auto call) { EXPECT_TRUE(mentions(trace_of(call), device_system)); };
  const auto halves = [](int low, int high) {
    std::vector<int> expected(20'000, low);
    expected.resize(40'000, high);
    return expected;
  };
  expect_taken([&] { values = std::make_unique<thrust::device_vector<int>>(20'000); });
  expect_taken([&] { values->resize(40'000, 9); });
  EXPECT_EQ(contents(), halves(0, 9));
  expect_taken([&] { values->assign(40'000, 2); });
  expect_taken([&] { thrust::fill(values->begin() + 20'000, values->end(), 6); });
  EXPECT_EQ(contents(), halves(2, 6));
}

TEST(HostFillRouting, ShortFillsOnOneThreadAreStocks) {
  int values[3] = {};
  EXPECT_EQ(trace_of([&] { thrust::fill_n(thrust::seq, values, 3, 1); }), "");
  EXPECT_EQ(values[2], 1);
  EXPECT_EQ(trace_of([&] { thrust::fill_n(thrust_ext::host, values, 3, 2); }), "");
  EXPECT_EQ(values[2], 2);
}

TEST_F(FillRouting, OtherAlgorithmsTakeOurPolicies) {
  const device_buffer buffer(400);
  int* const first = buffer.at<int>(0);
  thrust::fill_n(thrust_ext::device, first, 100, 1);
  thrust::for_each_n(thrust_ext::device, first, 100, thrust::placeholders::_1 += 2);
  EXPECT_EQ(read_elements(first, 100), std::vector<int>(100, 3));
}

struct accumulator {
  int total;
  HOST_DEVICE accumulator& operator=(int amount) {
    total += amount;
    return *this;
  }
};

struct proxy {
  const int* on_device;
  HOST_DEVICE operator int() const { return *on_device; }  // NOLINT(*-explicit-*)
};

struct counts_copies {
  int copies = 0;
  counts_copies() = default;
  counts_copies(const counts_copies&) = default;
  HOST_DEVICE counts_copies& operator=(const counts_copies& /*other*/) {  // NOLINT(*-self-assignment)
    ++copies;
    return *this;
  }
};

TEST_F(FillRouting, WhatCannotBeShownSafeGoesToStock) {
  const device_buffer buffer(byte_vector(400, 0));
  int* const ints = buffer.at<int>(0);
  const auto expect_stock = [&](int expected, auto call) {
    EXPECT_EQ(trace_of(call), "");
    EXPECT_EQ(read_elements(ints, 100), std::vector<int>(100, expected));
  };
  expect_stock(5, [&] { thrust::fill_n(stock_device(), ints, 100, 5); });
  expect_stock(7, [&] { thrust::fill_n(thrust::device, buffer.at<accumulator>(0), 100, 2); });
  expect_stock(8, [&] { thrust::fill_n(thrust::device, buffer.at<counts_copies>(0), 100, counts_copies{}); });
  expect_stock(3, [&] {
    thrust::fill_n(thrust::device, thrust::make_permutation_iterator(ints, thrust::counting_iterator<int>(0)),
                   100, 3);
  });
  const thrust::device_vector<int> source(1, 4);
  expect_stock(4, [&] { thrust::fill_n(thrust::device, ints, 100, proxy{source.data().get()}); });
#if THRUST_EXT_HAS_CUDA  // On the host, UBSan stops in Thrust's own device_reference.
  const thrust::device_vector<int> other(1, 6);
  expect_stock(6, [&] { thrust::fill_n(thrust::device_pointer_cast(ints), 100, other[0]); });
#endif
}

TEST(HostFillRouting, VolatileElementsGoToStock) {
  volatile int values[4] = {};
  EXPECT_EQ(trace_of([&] { thrust::fill_n(thrust::host, values, 4, 3); }), "");
  EXPECT_EQ(+values[3], 3);
}

}  // namespace

namespace user {

struct cell {
  int value;
};
struct own_policy : thrust::device_execution_policy<own_policy> {};
inline int fill_calls = 0;

template <class Derived>
void fill(thrust::system::__THRUST_DEVICE_SYSTEM_NAMESPACE::execution_policy<Derived>& /*policy*/,
          cell* /*first*/, cell* /*last*/, const cell& /*value*/) {
  ++fill_calls;
}

template <class Iterator>
void fill(own_policy /*policy*/, Iterator /*first*/, Iterator /*last*/, const int& /*value*/) {
  ++fill_calls;
}

using LibraryArrays = OnDevice;

TEST_F(LibraryArrays, AreTakenThoughTheyAreThrustsTemporaryArrays) {
  thrust::device_system_tag system;
  thrust::detail::temporary_array<int, thrust::device_system_tag> array(system, 10'000);
  EXPECT_TRUE(mentions(trace_of([&] { thrust::fill(system, array.begin(), array.end(), 0x1234); }),
                       "algorithm=fill"));
  EXPECT_EQ(read_elements(array.data().get(), array.size()), std::vector<int>(10'000, 0x1234));
}

}  // namespace user

TEST(HostFillRouting, AUsersOverloadsKeepTheirMeaning) {
  user::fill_calls = 0;
  user::cell cell{1};
  thrust::fill(thrust::device, &cell, &cell + 1, user::cell{2});
  thrust::fill(user::own_policy{}, &cell.value, &cell.value + 1, 3);
  const auto retagged = thrust::reinterpret_tag<user::own_policy>(&cell.value);
  thrust::fill(retagged, retagged + 1, 4);
  EXPECT_EQ(user::fill_calls, 3);
  EXPECT_EQ(cell.value, 1);
}
