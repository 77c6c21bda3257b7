// Policies that derive from Thrust's are taken, unless the program has overloads that stock would reach.
#include <testing/support/device.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/generate.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

namespace derived {

int overload_calls = 0;

template <class Derived>
using device_base = thrust::system::__THRUST_DEVICE_SYSTEM_NAMESPACE::execution_policy<Derived>;

struct overloads_nothing : device_base<overloads_nothing> {};
struct is_final final : device_base<is_final> {};

struct overloads_fill : device_base<overloads_fill> {};
template <class Iterator, class Value>
void fill(overloads_fill& /*policy*/, Iterator /*first*/, Iterator /*last*/, const Value& /*value*/) {
  ++overload_calls;
}

// No probe can see an overload that refuses derived types, so it must win the call by itself.
struct overloads_exactly : device_base<overloads_exactly> {};
template <class Policy, class Iterator, class Value,
          std::enable_if_t<std::is_same_v<Policy, overloads_exactly>, int> = 0>
void fill(const Policy& /*policy*/, Iterator /*first*/, Iterator /*last*/, const Value& /*value*/) {
  ++overload_calls;
}

// A backend of the program's own, which gives Thrust only its loop.
template <class Derived>
struct backend : thrust::host_execution_policy<Derived> {};
struct overloads_for_each : backend<overloads_for_each> {};
template <class Derived, class Iterator, class Op>
Iterator for_each(backend<Derived>& /*policy*/, Iterator first, Iterator last, Op op) {
  ++overload_calls;
  return thrust::for_each(thrust::seq, first, last, op);
}

struct overloads_generate : thrust::host_execution_policy<overloads_generate> {};
template <class Iterator, class Op>
void generate(overloads_generate /*policy*/, Iterator /*first*/, Iterator /*last*/, Op /*op*/) {
  ++overload_calls;
}

struct overloads_transform : thrust::host_execution_policy<overloads_transform> {};
template <class Input, class Output, class Op>
Output transform(overloads_transform /*policy*/, Input /*first*/, Input /*last*/, Output output, Op /*op*/) {
  ++overload_calls;
  return output;
}

struct overloads_transform_oddly : device_base<overloads_transform_oddly> {};

inline int* transform(overloads_transform_oddly& /*policy*/, int* /*first*/, int* /*last*/, int* output,
                      int /*no_functor*/) {
  ++overload_calls;
  return output;
}

// As RMM's exec_policy is.
using with_allocator = decltype(thrust::device(std::allocator<char>{}));
struct has_allocator : with_allocator {
  has_allocator() : with_allocator(thrust::device(std::allocator<char>{})) {}
};

}  // namespace derived

namespace {

using DerivedPolicy = OnDevice;
constexpr size_t many = 100'000;

template <class Policy>
std::string trace_of_byte_calls(const Policy& policy) {
  const device_buffer buffer(2 * many);
  byte* const in = buffer.at(0);
  std::string trace;
  on_every_path([&] {
    trace += trace_of([&] {
      thrust::fill(policy, in, in + many, byte{3});
      thrust::transform(policy, in, in + many, in + many, thrust::placeholders::_1 + 4);
    });
  });
  EXPECT_EQ(buffer.read(many), byte_vector(many, 7));
  return trace;
}

TEST_F(DerivedPolicy, IsTakenIfItOverloadsNothing) {
  for (const std::string& trace :
       {trace_of_byte_calls(derived::overloads_nothing{}), trace_of_byte_calls(derived::has_allocator{})}) {
    EXPECT_TRUE(mentions(trace, "algorithm=fill " + device_system));
    EXPECT_EQ(bool{mentions(trace, "algorithm=transform " + device_system)},
              bool{mentions(trace_of_byte_calls(thrust::device), "algorithm=transform")});
  }
}

TEST_F(DerivedPolicy, IsLeftIfFinalOrMarkedStock) {
  EXPECT_EQ(trace_of_byte_calls(derived::is_final{}), "");
  EXPECT_EQ(trace_of_byte_calls(thrust_ext::stock(derived::overloads_nothing{})), "");
  EXPECT_EQ(trace_of_byte_calls(thrust_ext::stock(derived::has_allocator{})), "");
}

// How often the program's overloads run during `call`, which thrust_ext must leave alone.
template <class Call>
int overload_calls_in(Call call) {
  std::vector<int> values(many);
  derived::overload_calls = 0;
  EXPECT_EQ(trace_of([&] { call(values.data(), values.data() + many); }), "");
  return derived::overload_calls;
}

TEST(HostDerivedPolicy, KeepsItsOverloadOfTheAlgorithm) {
  EXPECT_EQ(overload_calls_in([](int* first, int* last) {
              thrust::fill(derived::overloads_fill{}, first, last, 1);
              thrust::fill(derived::overloads_exactly{}, first, last, 1);
            }),
            2);
}

TEST(HostDerivedPolicy, MayTakeArgumentsThatStockCouldNot) {
  EXPECT_EQ(overload_calls_in([](int* first, int* last) {
              thrust::transform(derived::overloads_transform_oddly{}, first, last, first, 0);
            }),
            1);
}

TEST(HostDerivedPolicy, KeepsItsOverloadOfWhatStockBuildsOn) {
  EXPECT_EQ(overload_calls_in([](int* first, int* last) {
              const derived::overloads_for_each policy{};
              thrust::fill(policy, first, last, 1);
              thrust::sequence(policy, first, last);
              thrust::transform(policy, first, last, first, ::cuda::std::negate<int>{});
              EXPECT_EQ(first[5], -5);
            }),
            3);
  EXPECT_EQ(overload_calls_in([](int* first, int* last) {
              thrust::fill(derived::overloads_generate{}, first, last, 1);
              thrust::sequence(derived::overloads_transform{}, first, last);
            }),
            2);
}

}  // namespace
