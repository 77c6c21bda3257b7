#pragma once

#include <thrust_ext/async/memory.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <vector>

#if THRUST_EXT_HAS_TBB
#include <tbb/task_arena.h>
#include <tbb/tbb_allocator.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// One piece of work that has been started.
class completion {
 public:
  completion() = default;
  completion(const completion&) = delete;
  completion& operator=(const completion&) = delete;
  virtual ~completion() = default;

  virtual void wait() = 0;
  virtual bool ready() = 0;
#if THRUST_EXT_HAS_CUDA
  virtual void hold_back(cudaStream_t /*stream*/) { wait(); }
#endif
};

class host_completion final : public completion {
 public:
  explicit host_completion(std::packaged_task<void()> work) : result_(work.get_future()) {
#if THRUST_EXT_HAS_TBB
    // If a waiter does the work, TBB may hold its entry until exit. So that no leak is left or reported,
    // the entry owns nothing, and points only into TBB's own heap.
    task_ = std::allocate_shared<task>(::tbb::tbb_allocator<task>(), std::move(work));
    // An enqueued task gets a worker even on one core, and even if nobody waits.
    ::tbb::this_task_arena::enqueue([entry = std::weak_ptr<task>(task_)] {
      if (const auto wanted = entry.lock()) {
        wanted->run_once();
      }
    });
#else
    task_ = std::make_shared<task>(std::move(work));
    task_->run_once();
#endif
  }

  // The range may be freed as soon as the last event is gone.
  ~host_completion() override {
    task_->run_once();
    result_.wait();
  }

  // Doing the work here, if no worker has begun it, keeps a worker that waits from waiting for itself.
  void wait() override {
    task_->run_once();
    result_.get();
  }

  bool ready() override { return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

 private:
  struct task {
    explicit task(std::packaged_task<void()> wanted) : work(std::move(wanted)) {}

    void run_once() {
      if (!taken.exchange(true)) {
        work();
      }
    }

    std::packaged_task<void()> work;
    std::atomic<bool> taken{false};
  };

  std::shared_future<void> result_;
  std::shared_ptr<task> task_;
};

#if THRUST_EXT_HAS_CUDA
// All that is on a stream of the current device so far.
class stream_completion final : public completion {
 public:
  explicit stream_completion(cudaStream_t stream = thrust::cuda_cub::default_stream()) {
    cudaEvent_t created = nullptr;
    cuda::check(cudaEventCreateWithFlags(&created, cudaEventDisableTiming),
                "thrust_ext: failed to create an event");
    event_.reset(created);
    cuda::check(cudaEventRecord(created, stream), "thrust_ext: failed to record an event");
  }

  void wait() override {
    cuda::check(cudaEventSynchronize(event_.get()), "thrust_ext: asynchronous work failed");
  }

  // Work that has failed is over too. Its error lasts, and `wait` throws it.
  bool ready() override { return cudaEventQuery(event_.get()) != cudaErrorNotReady; }

  void hold_back(cudaStream_t stream) override {
    cuda::check(cudaStreamWaitEvent(stream, event_.get()), "thrust_ext: failed to make a stream wait");
  }

 private:
  struct destroy {
    void operator()(cudaEvent_t owned) const { cuda::report(cudaEventDestroy(owned), "destroy an event"); }
  };
  std::unique_ptr<CUevent_st, destroy> event_;
};
#endif

}  // namespace detail

class event;

/// One event for all of a range, or a braced list, of events.
template <class Events = std::initializer_list<event>>
event when_all(const Events& events);

/// Work that has been started. Copies stand for the same work; a default-constructed event is ready.
///
/// Dropping the last copy waits for host work, lets CUDA work run on, and discards any error.
class [[nodiscard]] event {
 public:
  event() = default;
  explicit event(std::shared_ptr<detail::completion> part) : parts_{std::move(part)} {}

  /// Returns when all of the work is over, and then throws its first error, if it had one.
  void wait() const {
    std::exception_ptr first_error;
    for (const auto& part : parts_) {
      try {
        part->wait();
      } catch (...) {
        first_error = first_error ? first_error : std::current_exception();
      }
    }
    if (first_error) {
      std::rethrow_exception(first_error);
    }
  }

  /// Whether `wait` would return or throw at once.
  bool ready() const {
    for (const auto& part : parts_) {
      if (!part->ready()) {
        return false;
      }
    }
    return true;
  }

#if THRUST_EXT_HAS_CUDA
  /// Makes later work on `stream` wait for this event. The host blocks only for the event's host work.
  void wait(cudaStream_t stream) const {
    for (const auto& part : parts_) {
      part->hold_back(stream);
    }
  }
#endif

  template <class Events>
  friend event when_all(const Events& events);

 private:
  std::vector<std::shared_ptr<detail::completion>> parts_;
};

template <class Events>
event when_all(const Events& events) {
  event all;
  for (const event& each : events) {
    all.parts_.insert(all.parts_.end(), each.parts_.begin(), each.parts_.end());
  }
  return all;
}

namespace detail {

template <class Work>
event start_on_host(Work work) {
  return event(std::make_shared<host_completion>(std::packaged_task<void()>(std::move(work))));
}

// All that is on the default stream of a place so far.
inline event work_so_far([[maybe_unused]] place where) {
#if THRUST_EXT_HAS_CUDA
  if (!where.is_host()) {
    const place_guard guard(where);
    return event(std::make_shared<stream_completion>());
  }
#endif
  return {};
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
