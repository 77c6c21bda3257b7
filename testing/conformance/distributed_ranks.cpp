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

#if !THRUST_EXT_HAS_CUDA
TEST_F(Ranks, AFunctorThatThrowsOnOneRankThrowsOnAll) {
  mpi_ints in(MPI_COMM_WORLD, 100);
  mpi_ints out(MPI_COMM_WORLD, 200);
  const auto op = [](int value) { return rank == 0 ? throw std::range_error("on rank 0") : value; };
  EXPECT_TRUE(mentions(
      refusal_of<std::runtime_error>([&] { thrust_ext::transform(in, out.begin() + 100, op); }), "rank 0"));
}
#endif

}  // namespace
#endif
