// What a functor may rely on: its argument's address, being called once, and its own assignment.
#include <testing/support/device.h>
#include <testing/support/functors.h>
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
  HOST_DEVICE byte operator()(short index) const { return static_cast<byte>(++calls[index]); }
};

TEST_F(TransformFunctors, EachElementIsVisitedOnce) {
  const device_buffer indices(2 * element_count + 2);
  auto* const in = indices.at<short>(2);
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
    const device_buffer input(byte_vector(element_count, 5));
    const device_buffer output(element_count);
    thrust::transform(thrust::device, input.at(0), input.at(element_count), output.at(0),
                      thrust::placeholders::_1 += 2);
    EXPECT_TRUE(same_bytes(input.read(), byte_vector(element_count, 7)));
    EXPECT_TRUE(same_bytes(output.read(), byte_vector(element_count, 7)));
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
    const device_buffer amounts(byte_vector(element_count, 2));
    thrust::transform(thrust_ext::device, amounts.at(0), amounts.at(element_count),
                      buffer.at<running_total>(0), ::cuda::std::negate<>{});
    EXPECT_EQ(read_elements(buffer.at<int>(0), element_count), std::vector<int>(element_count, 3));
  });
}

TEST_F(TransformFunctors, VectorsAreTraced) {
  thrust::device_vector<byte> values(4'000'000, 1);
  const std::string trace = trace_of([&] {
    thrust::sequence(values.begin(), values.end());
    thrust::transform(values.cbegin(), values.cend(), values.begin(), ::cuda::std::negate<>{});
  });
  EXPECT_TRUE(mentions(trace, "algorithm=transform " + device_system + " bytes=4000000 "));
  EXPECT_EQ(bool{mentions(trace, "algorithm=sequence " + device_system + " bytes=4000000 ")},
            THRUST_EXT_HAS_CUDA ? !thrust_ext::detail::stock_widens_generators : !device_is_sequential);
  EXPECT_EQ(read_elements(values.data().get() + 257, 2), (byte_vector{255, 254}));
}

#if THRUST_EXT_HAS_CUDA
TEST_F(TransformFunctors, ProclaimedFunctorsAreLeftWhereStockFetchesWide) {
  thrust::device_vector<byte> values(4'000'000, 1);
  const auto first = values.begin();
  const auto is_taken = [&](auto... arguments) -> bool {
    return mentions(trace_of([&] { thrust::transform(first, values.end(), arguments...); }), "path=wide");
  };
  const bool stock_is_wide =
      thrust_ext::detail::stock_fetches_in_bulk || thrust_ext::detail::stock_widens_proclaimed_functors;
  EXPECT_EQ(is_taken(first, first, ::cuda::std::plus<byte>{}), !stock_is_wide);
  EXPECT_TRUE(is_taken(first, first, ::cuda::std::plus<>{}));
  EXPECT_EQ(is_taken(first, ::cuda::proclaim_copyable_arguments(::cuda::std::negate<>{})), !stock_is_wide);
  EXPECT_TRUE(is_taken(first, ::cuda::std::negate<>{}));
  EXPECT_EQ(read_elements(values.data().get() + 257, 2), (byte_vector{4, 4}));
}
#endif

template <class Op, class Element = byte>
using traits_of = thrust_ext::detail::functor_traits<Element, Op, const Element*>;
using thrust::placeholders::_1;

static_assert(traits_of<::cuda::std::negate<>>::is_known && traits_of<std::negate<int>>::is_known);
static_assert(traits_of<decltype(~(_1 << 2) * 3.0F)>::is_known &&
              traits_of<decltype(~(_1 << 2) * 3.0F)>::shape.operations == 3);
static_assert(traits_of<decltype(::cuda::proclaim_return_type<int>(_1 + 1))>::is_known);
static_assert(!traits_of<decltype(_1 += 1)>::is_known && !traits_of<count_call>::is_known);
static_assert(!traits_of<::cuda::std::negate<>, running_total>::is_known);
static_assert(traits_of<decltype(_1 / 2.0F), float>::is_cheap && !traits_of<decltype(_1 % 2)>::is_cheap);
static_assert(traits_of<decltype(_1 * 2)>::gains_from_literals &&
              !traits_of<decltype(_1 + 2)>::gains_from_literals);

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
