// mpi::vector. These tests run under mpirun, on every rank at once.
#ifdef THRUST_EXT_TEST_MPI
#include <testing/support/device.h>
#include <thrust/sequence.h>
#include <thrust_ext/mpi.h>

namespace {

size_t sent_bytes = 0;
size_t largest_message_bytes = 0;

}  // namespace

// MPI's profiling interface lets a program see its own calls.
extern "C" int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                         MPI_Request* request) {  // NOLINT(readability-inconsistent-*)
  sent_bytes += static_cast<size_t>(count);
  largest_message_bytes = std::max(largest_message_bytes, static_cast<size_t>(count));
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

namespace {

class Ranks : public OnDevice {
 protected:
  static void SetUpTestSuite() {
    ASSERT_EQ(MPI_Init(nullptr, nullptr), MPI_SUCCESS);
    ASSERT_EQ(MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_SUCCESS);
    ASSERT_EQ(MPI_Comm_size(MPI_COMM_WORLD, &ranks), MPI_SUCCESS);
  }
  static void TearDownTestSuite() { ASSERT_EQ(MPI_Finalize(), MPI_SUCCESS); }

  static inline int rank = 0;
  static inline int ranks = 0;
};

using mpi_ints = thrust_ext::mpi::vector<int>;

struct triple_on_device {
#if THRUST_EXT_HAS_CUDA
  __device__
#endif
  long operator()(int value) const {
    return 3L * value;
  }
};

template <class T, class Expected>
void expect_local(const thrust_ext::mpi::vector<T>& vector, Expected expected_at) {
  std::vector<T> expected(vector.local().size());
  for (size_t i = 0; i < expected.size(); ++i) {
    expected[i] = static_cast<T>(expected_at(static_cast<std::ptrdiff_t>(vector.local_offset() + i)));
  }
  EXPECT_TRUE(read_elements(vector.local().data(), expected.size()) == expected);
}

TEST_F(Ranks, RandomShiftsWithEmptyRanks) {
  std::mt19937 random(15);
  const auto up_to = [&](std::ptrdiff_t limit) {
    return std::uniform_int_distribution<std::ptrdiff_t>(0, limit)(random);
  };
  for (int round = 0; round < 30; ++round) {
    const std::ptrdiff_t size = up_to(round % 2 == 0 ? 4 : 2000);
    const std::ptrdiff_t out_size = size + up_to(2 * size);
    mpi_ints in(MPI_COMM_WORLD, static_cast<size_t>(size));
    thrust_ext::mpi::vector<long> out(MPI_COMM_WORLD, static_cast<size_t>(out_size));
    thrust::sequence(in.local().begin(), in.local().end(), static_cast<int>(in.local_offset()));
    EXPECT_EQ(thrust_ext::fill(out, -1), out.end());
    const std::ptrdiff_t cleared = up_to(out_size);
    thrust_ext::fill(out.begin() + cleared, out.end(), -2);

    const std::ptrdiff_t end = up_to(size);
    const std::ptrdiff_t begin = up_to(end);
    const std::ptrdiff_t target = up_to(out_size - (end - begin));
    const auto ends =
        thrust_ext::transform(in.begin() + begin, in.begin() + end, out.begin() + target, triple_on_device{});
    EXPECT_EQ(ends.out - out.begin(), target + end - begin);
    expect_local(out, [&](std::ptrdiff_t i) {
      return i >= target && i < target + end - begin ? 3 * (i - target + begin) : i < cleared ? -1 : -2;
    });
  }
}

TEST_F(Ranks, OnlyElementsThatChangeRankAreSentInBoundedMessages) {
  constexpr size_t block = 2'500'000;
  const size_t size = block * static_cast<size_t>(ranks);
  mpi_ints in(MPI_COMM_WORLD, size);
  thrust_ext::mpi::vector<long> out(MPI_COMM_WORLD, size);
  sent_bytes = 0;
  thrust_ext::fill(in, 1);
  thrust_ext::transform(in, out.begin(), triple_on_device{});
  EXPECT_EQ(sent_bytes, 0U);

  constexpr std::ptrdiff_t shift = 2'200'000;
  thrust::sequence(in.local().begin(), in.local().end(), static_cast<int>(in.local_offset()));
  thrust_ext::transform(in.begin(), in.end() - shift, out.begin() + shift, triple_on_device{});
  EXPECT_EQ(sent_bytes, rank + 1 < ranks ? shift * sizeof(long) : 0);
  EXPECT_LE(largest_message_bytes, size_t{8} << 20);
  expect_local(out, [](std::ptrdiff_t i) { return i < shift ? 3 : 3 * (i - shift); });
}

TEST_F(Ranks, BadCallsThrowOnEveryRank) {
  mpi_ints in(MPI_COMM_WORLD, 12);
  mpi_ints out(MPI_COMM_WORLD, 12);
  thrust_ext::fill(in, 1);
  const ::cuda::std::negate<> op;
  EXPECT_TRUE(
      mentions(refusal_of([&] { thrust_ext::transform(in, out.begin() + 1, op); }), "output is too short"));
  EXPECT_TRUE(mentions(
      refusal_of([&] { thrust_ext::transform(in.begin(), in.end() - 1, in.begin() + 1, op); }), "overlap"));
  EXPECT_TRUE(mentions(refusal_of([] { mpi_ints(MPI_COMM_NULL, 1); }), "MPI_COMM_NULL"));
  EXPECT_THROW(mpi_ints(MPI_COMM_WORLD, SIZE_MAX), std::bad_alloc);
  if (ranks > 1) {
    EXPECT_TRUE(mentions(refusal_of([] { mpi_ints(MPI_COMM_WORLD, rank == 1 ? 9 : 8); }),
                         "ranks disagree on the vector's size: from 8 to 9"));
    EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::transform(in, out.begin() + rank, op); }),
                         "disagree on the output's start"));
    EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::fill(out.begin(), out.end() - rank, 5); }),
                         "disagree on the output's end"));
    mpi_ints alone(MPI_COMM_SELF, 12);
    EXPECT_TRUE(mentions(refusal_of([&] { thrust_ext::transform(in, alone.begin(), op); }),
                         "not spread over the same ranks"));
  }
  expect_local(in, [](std::ptrdiff_t) { return 1; });
  expect_local(out, [](std::ptrdiff_t) { return 0; });
}

TEST_F(Ranks, OneRanksMistakeThrowsOnAll) {
  if (ranks == 1) {
    GTEST_SKIP() << "needs two ranks";
  }
  mpi_ints a(MPI_COMM_WORLD, 12);
  mpi_ints b(MPI_COMM_WORLD, 12);
  mpi_ints out(MPI_COMM_WORLD, 12);
  mpi_ints moved_from(MPI_COMM_WORLD, 12);
  const mpi_ints moved = std::move(moved_from);
  thrust_ext::fill(a, 1);
  mpi_ints& either = rank == 1 ? b : a;
  const ::cuda::std::negate<> op;
  const auto expect_disagreement = [](const std::string& on, auto call) {
    EXPECT_TRUE(mentions(refusal_of(call), "ranks disagree on " + on));
  };
  expect_disagreement("the input vector", [&] { thrust_ext::transform(either, out, op); });
  expect_disagreement("the output vector", [&] { thrust_ext::transform(out, either, op); });
  expect_disagreement("the vector of the input's end",
                      [&] { thrust_ext::transform(a.begin(), either.end(), out.begin(), op); });
  expect_disagreement("the output vector", [&] { thrust_ext::fill(either, 5); });
  expect_disagreement("the vector of the output's end",
                      [&] { thrust_ext::fill(a.begin(), either.end(), 5); });
  expect_disagreement("the input vector", [&] { return thrust_ext::reduce(either, 0); });
  expect_disagreement("the second input vector", [&] { return thrust_ext::inner_product(a, either, 0); });
  // NOLINTNEXTLINE(bugprone-use-after-move)
  expect_disagreement("the input vector", [&] { return thrust_ext::reduce(rank == 1 ? moved_from : a, 0); });
  expect_disagreement("which call",
                      [&] { return rank == 1 ? thrust_ext::reduce(a, 0) : thrust_ext::fill(a, 5).index(); });
  expect_local(a, [](std::ptrdiff_t) { return 1; });
  expect_local(b, [](std::ptrdiff_t) { return 0; });
  expect_local(out, [](std::ptrdiff_t) { return 0; });
}

TEST_F(Ranks, TheTwoFormsOfFillAreOneCall) {
  mpi_ints values(MPI_COMM_WORLD, 10);
  if (rank % 2 == 0) {
    thrust_ext::fill(values, 4);
  } else {
    thrust_ext::fill(thrust::device, values.begin(), values.end(), 4);
  }
  expect_local(values, [](std::ptrdiff_t) { return 4; });
}

TEST_F(Ranks, AMovedFromVectorIsEmpty) {
  mpi_ints from(MPI_COMM_WORLD, 10);
  const auto first = from.begin();
  mpi_ints to = std::move(from);
  // NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
  EXPECT_EQ(from.size() + from.local().size() + from.local_offset(), 0U);
  EXPECT_EQ(thrust_ext::fill(from, 1), from.begin());
  EXPECT_EQ(thrust_ext::reduce(from, 3), 3);
  // NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
  thrust_ext::fill(first, to.end(), 2);
  from = std::move(to);
  EXPECT_EQ(thrust_ext::reduce(from, 0), 20);
}

TEST_F(Ranks, MoreVectorsThanMpiHasCommunicators) {
  if (ranks > 2) {
    GTEST_SKIP() << "MPICH spins, so this takes minutes with more ranks than cores";
  }
  std::vector<mpi_ints> vectors;
  vectors.reserve(2100);
  for (int i = 0; i < 2100; ++i) {
    vectors.emplace_back(MPI_COMM_WORLD, i == 0 ? 5 : 0);
  }
  EXPECT_EQ(thrust_ext::reduce(vectors.back(), 1), 1);
}

TEST_F(Ranks, AVectorOutlivesItsCommunicator) {
  MPI_Comm copy = MPI_COMM_NULL;
  ASSERT_EQ(MPI_Comm_dup(MPI_COMM_WORLD, &copy), MPI_SUCCESS);
  mpi_ints values(copy, 10);
  mpi_ints on_world(MPI_COMM_WORLD, 10);
  ASSERT_EQ(MPI_Comm_free(&copy), MPI_SUCCESS);
  thrust_ext::fill(values, 2);
  thrust_ext::transform(values, on_world, ::cuda::std::negate<>{});
  EXPECT_EQ(thrust_ext::inner_product(values, on_world, 0), -40);
}

TEST_F(Ranks, SolverCallsWithEmptyRanks) {
  using thrust::placeholders::_1;
  using thrust::placeholders::_2;
  for (const long size : {0, 1, 3, 1000, 100'001}) {
    mpi_ints indices(MPI_COMM_WORLD, static_cast<size_t>(size));
    mpi_ints twos(MPI_COMM_WORLD, static_cast<size_t>(size));
    thrust_ext::mpi::vector<long> out(MPI_COMM_WORLD, static_cast<size_t>(2 * size));
    thrust::sequence(indices.local().begin(), indices.local().end(),
                     static_cast<int>(indices.local_offset()));
    thrust_ext::fill(twos, 2);
    EXPECT_EQ(thrust_ext::transform(indices, twos, out.begin() + size, _1 - _2), out.end());
    expect_local(out, [=](std::ptrdiff_t i) { return i < size ? 0 : i - size - 2; });

    const long sum = size * (size - 1) / 2;
    EXPECT_EQ(thrust_ext::reduce(indices, 7L), 7 + sum);
    EXPECT_EQ(thrust_ext::reduce(thrust::device, twos, 9, ::cuda::minimum<>{}), size == 0 ? 9 : 2);
    EXPECT_EQ(
        thrust_ext::transform_reduce(std::as_const(indices), 0L, ::cuda::std::plus<>{}, triple_on_device{}),
        3 * sum);
    EXPECT_EQ(thrust_ext::inner_product(indices, twos, 1L), 1 + 2 * sum);
    if (size != 0) {
      EXPECT_TRUE(
          mentions(refusal_of([&] { return thrust_ext::inner_product(twos, out, 0L); }), "differ in length"));
    }
  }
}

struct shift_in {
  HOST_DEVICE int operator()(int digits, int next) const { return 10 * digits + next; }
};

TEST_F(Ranks, PartialResultsCombineInTheOrderOfTheRanks) {
  mpi_ints digits(MPI_COMM_WORLD, static_cast<size_t>(ranks));
  thrust::fill(digits.local().begin(), digits.local().end(), rank + 1);
  int expected = 9;
  for (int each = 1; each <= ranks; ++each) {
    expected = shift_in{}(expected, each);
  }
  EXPECT_EQ(thrust_ext::reduce(digits, 9 - rank, shift_in{}), expected);
  if (ranks > 1) {
    const mpi_ints alone(MPI_COMM_SELF, digits.size());
    EXPECT_TRUE(mentions(refusal_of([&] { return thrust_ext::inner_product(digits, alone, 0); }),
                         "not distributed alike"));
  }
}

#if !THRUST_EXT_HAS_CUDA
TEST_F(Ranks, AFunctorThatThrowsOnOneRankThrowsOnAll) {
  mpi_ints in(MPI_COMM_WORLD, 100);
  mpi_ints out(MPI_COMM_WORLD, 200);
  const auto op = [](int value) { return rank == 0 ? throw std::range_error("on rank 0") : value; };
  EXPECT_TRUE(mentions(
      refusal_of<std::runtime_error>([&] { thrust_ext::transform(in, out.begin() + 100, op); }), "rank 0"));
  EXPECT_TRUE(mentions(
      refusal_of<std::runtime_error>([&] { return thrust_ext::transform_reduce(in, 0, std::plus<>{}, op); }),
      "rank 0"));
}
#endif

}  // namespace
#endif
