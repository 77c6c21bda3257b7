// Asynchronous fills and their events.
#include <testing/support/device.h>
#include <thrust/device_vector.h>
#include <thrust_ext/async.h>

#include <mutex>
#include <thread>

#if THRUST_EXT_HAS_TBB
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_group.h>
#endif

namespace {

using Async = OnDevice;
using thrust_ext::event;
using thrust_ext::fill_async;

TEST_F(Async, EachFormFillsAndEventsCombineAcrossSystems) {
  const device_buffer buffer(48);
  int* const first = buffer.at<int>(0);
  thrust::device_vector<int> on_device(1000);
  std::vector<int> on_host(1000);
  const event all = thrust_ext::when_all(
      std::vector<event>{fill_async(first, first + 4, 1), fill_async(thrust::device, first + 4, first + 8, 2),
                         fill_async(thrust::device, thrust_ext::pitched(first + 8, {2}, {8}), 3),
                         fill_async(::cuda::std::span<int>(first + 11, 1), 4), fill_async(on_device, 5),
                         fill_async(on_host, 6), fill_async(first, first, 7), event()});
  all.wait();
  EXPECT_TRUE(all.ready());
  const auto guard = static_cast<int>(0xEEEEEEEE);
  EXPECT_EQ(read_elements(first, 12), (std::vector<int>{1, 1, 1, 1, 2, 2, 2, 2, 3, guard, 3, 4}));
  EXPECT_EQ(read_elements(on_device.data().get(), 1000), std::vector<int>(1000, 5));
  EXPECT_EQ(on_host, std::vector<int>(1000, 6));
}

TEST(HostAsync, CopiesTheValueAndProgressesOnOneCoreWithoutAWait) {
#if THRUST_EXT_HAS_TBB
  const tbb::global_control one_core(tbb::global_control::max_allowed_parallelism, 1);
#endif
  std::vector<int> values(1'000'000);
  auto value = std::make_unique<int>(7);
  const event done = fill_async(values, *value);
  *value = 8;
  value.reset();
  for (int tries = 0; THRUST_EXT_HAS_TBB && !done.ready() && tries < 30'000; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  ASSERT_TRUE(done.ready());
  EXPECT_EQ(values, std::vector<int>(values.size(), 7));
}

TEST(HostAsync, DroppingTheEventWaits) {
  std::vector<int> values(1'000'000);
  static_cast<void>(fill_async(values, 7));
  EXPECT_EQ(values, std::vector<int>(values.size(), 7));
}

struct refuses_assignment {
  refuses_assignment& operator=(int /*value*/) { throw std::range_error("refused"); }
};

TEST(HostAsync, WaitThrowsTheWorksErrorAfterTheRestIsDone) {
  refuses_assignment bad[3];
  std::vector<int> good(100'000);
  const event both = thrust_ext::when_all({fill_async(thrust::host, bad, bad + 3, 1), fill_async(good, 2)});
  EXPECT_THROW(both.wait(), std::range_error);
  EXPECT_TRUE(both.ready());
  EXPECT_EQ(good.back(), 2);
}

TEST(HostAsync, ABadViewThrowsAtOnce) {
  int values[4] = {};
  EXPECT_TRUE(
      mentions(refusal_of([&] { return fill_async(thrust::host, thrust_ext::pitched(values, {2}, {0}), 1); }),
               "overlap"));
}

// Finished work that counts how often it is asked.
struct counted_work final : thrust_ext::detail::completion {
  explicit counted_work(size_t& counter) : questions(counter) {}
  void wait() override { ++questions; }
  bool ready() override { return ++questions != 0; }

  size_t& questions;
};

TEST(HostAsync, ForksAndJoinsAskEachPieceOfWorkOnce) {
  size_t questions = 0;
  const auto start = [&] { return event(std::make_shared<counted_work>(questions)); };
  event joined = start();
  for (int step = 0; step < 100; ++step) {
    joined = thrust_ext::when_all(
        {thrust_ext::when_all({joined, start()}), thrust_ext::when_all({joined, start()})});
  }
  joined.wait();
  EXPECT_EQ(questions, 201U);
}

TEST(HostAsync, ALongChainNeedsNoStackAndIsWalkedOnce) {
  for (const bool waits_each_time : {false, true}) {
    size_t questions = 0;
    event all;
    for (int step = 0; step < 100'000; ++step) {
      all = thrust_ext::when_all({all, event(std::make_shared<counted_work>(questions))});
      if (waits_each_time) {
        all.wait();
      }
    }
    EXPECT_TRUE(all.ready());
    EXPECT_EQ(questions, 100'000U);
  }
}

TEST(HostAsync, AJoinThrowsItsFirstErrorOnEveryWait) {
  const auto failing = [](const char* what) {
    return thrust_ext::detail::start_on_host([=] { throw std::range_error(what); });
  };
  const event first = failing("first");
  const event all = thrust_ext::when_all({thrust_ext::when_all({event(), first}), failing("second"), first});
  EXPECT_EQ(refusal_of<std::range_error>([&] { all.wait(); }), "first");
  EXPECT_TRUE(all.ready());
  EXPECT_EQ(refusal_of<std::range_error>([&] { all.wait(); }), "first");
}

TEST(HostAsync, ThreadsShareWaitForAndDropOneEvent) {
  std::vector<int> values(100'000);
  for (int round = 1; round <= 20; ++round) {
    std::vector<std::thread> threads;
    event all = thrust_ext::when_all({thrust_ext::when_all({fill_async(values, round)}), event()});
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&values, round, own = thrust_ext::when_all({all})] {
        static_cast<void>(own.ready());
        own.wait();
        EXPECT_EQ(values.back(), round);
      });
    }
    all = event();
    std::for_each(threads.begin(), threads.end(), std::mem_fn(&std::thread::join));
  }
}

#if THRUST_EXT_HAS_TBB
// More threads than cores, so that tasks are stolen on any machine.
template <class Rounds>
void in_crowded_arena(const Rounds& rounds) {
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 8);
  tbb::task_arena(8).execute(rounds);
}

TEST(HostAsync, EveryTaskOfALoopMayWait) {
  std::vector<int> values(1'000'000);
  in_crowded_arena([&] {
    for (int round = 1; round <= 200; ++round) {
      event done;
      std::once_flag started;
      tbb::parallel_for(0, 64, [&](int task) {
        std::call_once(started, [&] { done = fill_async(values, round); });
        done.wait();
        EXPECT_EQ(values[static_cast<size_t>(task) * 15'000], round);
      });
    }
  });
}

TEST(HostAsync, ACancelledTaskStillWaitsForTheWholeFill) {
  std::vector<int> values(1'000'000);
  // With no worker free, the waiter does the work itself.
  tbb::task_arena(1, 1).execute([&] {
    for (int round = 1; round <= 20; ++round) {
      tbb::task_group group;
      group.run_and_wait([&] {
        group.cancel();  // What a sibling's exception does.
        fill_async(values, round).wait();
      });
      ASSERT_TRUE(values == std::vector<int>(values.size(), round));
    }
  });
}

TEST(HostAsync, ReturnsBeforeTheWorkIsDone) {
  struct gated {
    gated& operator=(const std::atomic<bool>* gate) {
      while (!*gate) {
        std::this_thread::yield();
      }
      return *this;
    }
  } element;
  std::atomic<bool> gate{false};
  const event done = fill_async(&element, &element + 1, &gate);
  EXPECT_FALSE(done.ready());
  gate = true;
  done.wait();
}

TEST(HostAsync, FinishedWorkKeepsNothingInTheQueue) {
  std::promise<void> started;
  std::promise<void> release;
  const auto value = std::make_shared<int>();
  std::shared_ptr<int> element;
  tbb::task_arena(2).execute([&] {
    const event busy_worker = thrust_ext::detail::start_on_host([&] {
      started.set_value();
      release.get_future().wait();
    });
    started.get_future().wait();
    fill_async(thrust::host, &element, &element + 1, value).wait();
    EXPECT_EQ(value.use_count(), 2);
    release.set_value();
  });
}
#endif

}  // namespace
