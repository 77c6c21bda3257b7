// Work that has been started: on the host, or on a CUDA stream.
#pragma once

#include <thrust_ext/async/memory.h>

#include <atomic>
#include <chrono>
#include <future>

#if THRUST_EXT_HAS_TBB
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/tbb_allocator.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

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
    ::tbb::task_arena(::tbb::task_arena::attach{}).enqueue([entry = std::weak_ptr<task>(task_)] {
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
      if (taken.exchange(true)) {
        return;
      }
#if THRUST_EXT_HAS_TBB
      // The caller may be a task of the program's. Isolation keeps this thread from picking up a sibling that
      // waits for this very work, and the context keeps a sibling's exception from cancelling it.
      ::tbb::this_task_arena::isolate([this] {
        ::tbb::task_group_context context(::tbb::task_group_context::isolated);
        ::tbb::parallel_for(0, 1, [this](int /*only*/) { work(); }, context);
      });
#else
      work();
#endif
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
  explicit stream_completion(cudaStream_t stream = thrust::cuda_cub::default_stream())
      : is_captured_(cuda::is_capturing(stream)), event_(nullptr, {cuda::current_device(), {}}) {
    unsigned device_flags = 0;
    cuda::check(cudaGetDeviceFlags(&device_flags), "thrust_ext: failed to query the device");
    // Unlike a stream, an event ignores the device's way to wait, and spins unless it is told to sleep.
    const bool sleeps = (device_flags & cudaDeviceScheduleMask) == cudaDeviceScheduleBlockingSync;
    cudaEvent_t created = nullptr;
    cuda::check(
        cudaEventCreateWithFlags(&created, cudaEventDisableTiming | (sleeps ? cudaEventBlockingSync : 0)),
        "thrust_ext: failed to create an event");
    event_.get_deleter().owner = cuda::context::current();
    event_.reset(created);
    cuda::check(cudaEventRecord(created, stream), "thrust_ext: failed to record an event");
  }

  void wait() override {
    if (is_captured_) {
      throw std::logic_error(
          "thrust_ext: the event's work was captured in a graph, so it cannot be waited for");
    }
    if (exists()) {
      const cuda::device_scope scope(event_.get_deleter().device);
      const cuda::beside_captures relaxed;
      cuda::check(cudaEventSynchronize(event_.get()), "thrust_ext: asynchronous work failed");
    }
  }

  // Work that has failed is over too. Its error lasts, and `wait` throws it.
  bool ready() override {
    if (is_captured_ || !exists()) {
      return !is_captured_;
    }
    const cuda::device_scope scope(event_.get_deleter().device, std::nothrow);
    const cuda::beside_captures relaxed;
    return cudaEventQuery(event_.get()) != cudaErrorNotReady;
  }

  void hold_back(cudaStream_t stream) override {
    if (exists()) {
      cuda::check(cudaStreamWaitEvent(stream, event_.get()), "thrust_ext: failed to make a stream wait");
    }
  }

 private:
  struct destroy {
    int device;
    cuda::context owner;

    void operator()(cudaEvent_t owned) const {
      if (owner.is_alive()) {
        const cuda::device_scope scope(device, std::nothrow);
        cuda::report(cudaEventDestroy(owned), "destroy an event");
      }
    }
  };

  // A reset destroys the event, and ends its work.
  bool exists() const { return event_.get_deleter().owner.is_alive(); }

  bool is_captured_;
  std::unique_ptr<CUevent_st, destroy> event_;
};
#endif

}  // namespace detail
THRUST_EXT_NAMESPACE_END
