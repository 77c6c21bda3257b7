// The kernels whose lanes vote, run on the CPU with a thread for each lane.
#include <pthread.h>
#include <testing/kernels/checked_memory.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust_ext/dispatch/iterators/lowering.h>
#include <thrust_ext/system/cuda/map/gather_kernel.h>
#include <thrust_ext/system/cuda/map/kernel.h>
#include <atomic>
#include <numeric>
#include <thread>

namespace {

struct warp_state {
  pthread_barrier_t barrier;
  unsigned offered[kernels::warp_threads];
  blob<8192, 16> shared;
};

struct lane_memory : kernels::plain_memory {
  warp_state* warp;
  unsigned lane;

  template <size_t Bytes>
  byte* shared() const {
    static_assert(Bytes <= sizeof(warp->shared));
    return warp->shared.bytes;
  }

  void prefetch(const void* /*address*/) const {}
  void await_lanes() const { pthread_barrier_wait(&warp->barrier); }

  template <class Step>
  void each_lane(unsigned /*thread*/, const Step& step) const {
    step(lane);
    await_lanes();
  }

  unsigned from_lane(unsigned other, unsigned value) const {
    return exchange(value, [&](const unsigned* all) { return all[other % kernels::warp_threads]; });
  }

  unsigned lanes_where(bool holds) const {
    return exchange(holds ? 1U << lane : 0, [](const unsigned* all) {
      return std::accumulate(all, all + kernels::warp_threads, 0U);
    });
  }

  template <class Read>
  unsigned exchange(unsigned value, Read read) const {
    warp->offered[lane] = value;
    await_lanes();
    const unsigned result = read(warp->offered);
    await_lanes();
    return result;
  }
};

// One warp runs after another.
template <class Plan, class Op>
void run_warps(const Plan& plan, Op op) {
  warp_state warp{};
  ASSERT_EQ(pthread_barrier_init(&warp.barrier, nullptr, kernels::warp_threads), 0);
  std::vector<std::thread> lanes(kernels::warp_threads);
  for (unsigned lane = 0; lane < kernels::warp_threads; ++lane) {
    lanes[lane] = std::thread([&, lane] {
      const lane_memory memory{{}, &warp, lane};
      for (unsigned thread = lane; thread < plan.blocks() * kernels::block_threads;
           thread += kernels::warp_threads) {
        plan.run(thread / kernels::block_threads, thread % kernels::block_threads, memory, op);
        memory.await_lanes();
      }
    });
  }
  std::for_each(lanes.begin(), lanes.end(), std::mem_fn(&std::thread::join));
  pthread_barrier_destroy(&warp.barrier);
}

TEST(SelectKernel, CallsTheFunctorOnSelectedElementsAlone) {
  std::mt19937 random(8);
  for (const size_t count : {1U, 33U, 512U, 2999U}) {
    const byte_vector in = random_bytes(count, random);
    byte_vector stencil = random_bytes(count, random);
    std::fill_n(stencil.begin(), count / 3, count % 2);
    byte_vector out(count, guard_byte);
    byte_vector expected = out;
    const auto is_odd = [](byte x) { return x % 2 != 0; };
    for (size_t i = 0; i < count; ++i) {
      expected[i] = is_odd(stencil[i]) ? in[i] : guard_byte;
    }
    using target = thrust_ext::detail::selection<byte*, byte*, decltype(is_odd)>;
    std::atomic<std::ptrdiff_t> calls{0};
    run_warps(kernels::map_plan<target, const byte*>({out.data(), stencil.data(), is_odd}, count,
                                                     1 + count % 2, in.data()),
              [&](byte x) { return ++calls, x; });
    EXPECT_TRUE(same_bytes(out, expected));
    EXPECT_EQ(calls, std::count_if(stencil.begin(), stencil.end(), is_odd));
  }
}

TEST(GatherKernel, FollowsNearAndFarIndices) {
  const size_t real_threads = std::exchange(kernels::resident_threads(), 64);
  std::mt19937 random(9);
  const byte_vector table = random_bytes(100'000, random);
  for (const size_t count : {5U, 700U, 13'001U}) {
    std::vector<unsigned> indices(count);
    counted_buffer out(count + 40);
    byte_vector expected(out.size(), guard_byte);
    for (size_t i = 0; i < count; ++i) {
      indices[i] = static_cast<unsigned>(i < count / 3 ? i ^ 3U : random() % table.size());
      expected[7 + i] = table[indices[i]];
    }
    const auto in =
        thrust_ext::detail::operand_of(thrust::make_permutation_iterator(table.data(), indices.data()));
    run_warps(kernels::gather_plan<byte*, std::decay_t<decltype(in)>>(out.at(7), count, in),
              [](byte x) { return x; });
    EXPECT_TRUE(same_bytes(byte_vector(out.at(0), out.at(out.size())), expected));
  }
  kernels::resident_threads() = real_threads;
}

}  // namespace
