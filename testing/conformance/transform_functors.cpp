// What a functor may rely on: its argument's address, being called once, and its own assignment.
#include <testing/support/device.h>
#include <thrust/device_vector.h>
#include <thrust_ext/generate.h>
#include <thrust_ext/transform.h>

#include <numeric>

namespace {

using TransformFunctors = OnDevice;

constexpr size_t element_count = 20'011;

std::vector<int> counting_from(int first) {
  std::vector<int> values(element_count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// Each of these recovers the index from the address.
struct index_by_reference {
  const byte* first;
  HOST_DEVICE int operator()(const byte& element) const { return static_cast<int>(&element - first); }
};

struct index_generically : index_by_reference {
  template <class T>
  HOST_DEVICE int operator()(T&& element) const {
    return static_cast<int>(&element - first);
  }
};

struct index_overloaded : index_by_reference {
  using index_by_reference::operator();
  HOST_DEVICE int operator()(double /*unused*/) const { return -1; }  // NOLINT(*-static)
};

struct address_catcher {
  HOST_DEVICE address_catcher(const byte& element) : address(&element) {}  // NOLINT(*-explicit-*)
  const byte* address;
};

struct index_by_conversion {
  const byte* first;
  HOST_DEVICE int operator()(address_catcher element) const {
    return static_cast<int>(element.address - first);
  }
};

TEST_F(TransformFunctors, ThoseThatCanSeeAnAddressGetTheRealElement) {
  const device_buffer input(element_count + 1);
  const byte* const in = input.at(1);
  const auto expect_indices = [&](auto op) {
    on_every_path([&] {
      const device_buffer output(4 * element_count);
      thrust::transform(thrust::device, in, in + element_count, output.at<int>(0), op);
      EXPECT_EQ(read_elements(output.at<int>(0), element_count), counting_from(0));
    });
  };
  expect_indices(index_by_reference{in});
  expect_indices(index_generically{{in}});
  expect_indices(index_overloaded{{in}});
  expect_indices(index_by_conversion{in});
}

struct count_call {
  int* calls;
  HOST_DEVICE byte operator()(int index) const { return static_cast<byte>(++calls[index]); }
};

TEST_F(TransformFunctors, EachElementIsVisitedOnce) {
  const device_buffer indices(4 * element_count + 4);
  int* const in = indices.at<int>(4);
  thrust::sequence(thrust::device, in, in + element_count);
  on_every_path([&] {
    const device_buffer calls(byte_vector(4 * element_count, 0));
    const device_buffer output(element_count + 3);
    thrust::transform(thrust::device, in, in + element_count, output.at(3), count_call{calls.at<int>(0)});
    EXPECT_EQ(read_elements(calls.at<int>(0), element_count), std::vector<int>(element_count, 1));
  });
}

TEST_F(TransformFunctors, PlaceholdersThatAssignChangeTheInput) {
  on_every_path([] {
    const device_buffer input(4 * element_count);
    const device_buffer output(4 * element_count);
    int* const in = input.at<int>(0);
    thrust::sequence(thrust::device, in, in + element_count);
    thrust::transform(thrust::device, in, in + element_count, output.at<int>(0),
                      thrust::placeholders::_1 += 2);
    EXPECT_EQ(read_elements(in, element_count), counting_from(2));
    EXPECT_EQ(read_elements(output.at<int>(0), element_count), counting_from(2));
  });
}

struct running_total {
  int total;
  HOST_DEVICE running_total& operator=(int amount) {
    total += amount;
    return *this;
  }
};

TEST_F(TransformFunctors, AnElementsOwnAssignmentSeesItsOldValue) {
  on_every_path([] {
    const device_buffer buffer(4 * element_count);
    thrust::fill_n(thrust::device, buffer.at<int>(0), element_count, 5);
    thrust::sequence(thrust::device, buffer.at<running_total>(0), buffer.at<running_total>(0) + element_count,
                     0);
    EXPECT_EQ(read_elements(buffer.at<int>(0), element_count), counting_from(5));
  });
}

TEST_F(TransformFunctors, VectorsAndOptInPoliciesAreTraced) {
  thrust::device_vector<int> values(100);
  const auto expect_traced = [](const std::string& algorithm, auto call) {
    EXPECT_TRUE(mentions(trace_of(call), "algorithm=" + algorithm + " " + device_system + " bytes=400 "));
  };
  expect_traced("sequence", [&] { thrust::sequence(values.begin(), values.end()); });
  expect_traced("transform", [&] {
    thrust::transform(thrust_ext::device, values.cbegin(), values.cend(), values.begin(),
                      ::cuda::std::negate<>{});
  });
  EXPECT_EQ(read_elements(values.data().get() + 98, 2), (std::vector<int>{-98, -99}));
}

// Which functors get copies, and so wide loads.
template <class Op, class Element = const byte&>
constexpr bool gets_copies = thrust_ext::detail::ignores_addresses<Op, Element>;
static_assert(gets_copies<count_call> && gets_copies<::cuda::std::negate<>> && gets_copies<std::negate<int>>);
static_assert(gets_copies<decltype(~(thrust::placeholders::_1 << 2) * 3.0F)>);
static_assert(gets_copies<decltype(::cuda::proclaim_copyable_arguments(index_by_reference{}))>);
static_assert(!gets_copies<index_by_reference> && !gets_copies<index_generically>);
static_assert(!gets_copies<index_overloaded> && !gets_copies<index_by_conversion>);
static_assert(!gets_copies<::cuda::std::negate<>, running_total&>);

}  // namespace

namespace user {

struct marked_op {
  HOST_DEVICE int operator()(int value) const { return value; }
};

template <class Derived>
int* transform(thrust::system::__THRUST_DEVICE_SYSTEM_NAMESPACE::execution_policy<Derived>& /*policy*/,
               int* /*first*/, int* /*last*/, int* /*out*/, marked_op /*op*/) {
  return nullptr;
}

}  // namespace user

TEST(HostTransformRouting, AUsersOverloadKeepsItsMeaning) {
  int value = 1;
  EXPECT_EQ(thrust::transform(thrust::device, &value, &value + 1, &value, user::marked_op{}), nullptr);
}
