// Work that has been started, on the host or on a CUDA stream, and the events that stand for it.
#pragma once

#include <thrust_ext/async/memory.h>
#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <unordered_set>
#include <vector>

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
      const auto scope = cuda::enter_device(event_.get_deleter().device);
      const cuda::beside_captures relaxed;
      cuda::check(cudaEventSynchronize(event_.get()), "thrust_ext: asynchronous work failed");
    }
  }

  // Work that has failed is over too. Its error lasts, and `wait` throws it.
  bool ready() override {
    if (is_captured_ || !exists()) {
      return !is_captured_;
    }
    const auto scope = cuda::try_enter_device(event_.get_deleter().device);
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
        const auto scope = cuda::try_enter_device(device);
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

// Either one completion, or a join of others. Joins share their parts, so they form a graph that may be as
// deep as a program is long: nothing here recurses, or visits a node twice.
class event_node {
 public:
  using pointer = std::shared_ptr<const event_node>;
  enum class progress : std::uint8_t { started, over, succeeded };

  explicit event_node(std::shared_ptr<completion> work) : work_(std::move(work)) {}
  explicit event_node(std::vector<pointer> parts) : parts_(std::move(parts)) {}
  event_node(const event_node&) = delete;
  event_node& operator=(const event_node&) = delete;

  // The outermost destructor on a thread drops the parts of those within it.
  ~event_node() {
    static thread_local std::vector<pointer>* outermost = nullptr;
    if (outermost != nullptr) {
      std::move(parts_.begin(), parts_.end(), std::back_inserter(*outermost));
      return;
    }
    outermost = &parts_;
    while (!parts_.empty()) {
      const pointer last = std::move(parts_.back());
      parts_.pop_back();
    }
    outermost = nullptr;
  }

  // Calls `visit(work)`, in order, on the work that is not known to have reached `goal`, until it returns
  // false. Returns whether it never did.
  template <class Visit>
  bool all_of(progress goal, Visit visit) const {
    std::unordered_set<const event_node*> seen;
    for (std::vector<const event_node*> next{this}; !next.empty();) {
      const event_node* const node = next.back();
      next.pop_back();
      if (node->reached_ >= goal || !seen.insert(node).second) {
        continue;
      }
      if (node->work_ != nullptr && !visit(*node->work_)) {
        return false;
      }
      std::transform(node->parts_.rbegin(), node->parts_.rend(), std::back_inserter(next),
                     [](const pointer& part) { return part.get(); });
    }
    return true;
  }

  // A race here can only make a later call look again.
  void mark(progress reached) const {
    if (reached_ < reached) {
      reached_ = reached;
    }
  }

 private:
  std::shared_ptr<completion> work_;
  std::vector<pointer> parts_;
  mutable std::atomic<progress> reached_{progress::started};
};

}  // namespace detail

class event;

/// One event for all of a range, or a braced list, of events.
template <class Events = std::initializer_list<event>>
[[nodiscard]] event when_all(const Events& events);

/// Work that has been started. Copies stand for the same work; a default-constructed event is ready.
///
/// Dropping the last copy waits for host work, lets CUDA work run on, and discards any error.
class event {
 public:
  event() = default;
  explicit event(std::shared_ptr<detail::completion> work)
      : node_(std::make_shared<detail::event_node>(std::move(work))) {}

  /// Returns when all of the work is over, and then throws its first error, if it had one.
  void wait() const {
    if (node_ == nullptr) {
      return;
    }
    std::exception_ptr first_error;
    node_->all_of(progress::succeeded, [&](detail::completion& work) {
      try {
        work.wait();
      } catch (...) {
        first_error = first_error ? first_error : std::current_exception();
      }
      return true;
    });
    if (first_error) {
      std::rethrow_exception(first_error);
    }
    node_->mark(progress::succeeded);
  }

  /// Whether `wait` would return or throw at once.
  bool ready() const {
    if (node_ == nullptr) {
      return true;
    }
    const bool is_over = node_->all_of(progress::over, [](detail::completion& work) { return work.ready(); });
    node_->mark(is_over ? progress::over : progress::started);
    return is_over;
  }

#if THRUST_EXT_HAS_CUDA
  /// Makes later work on `stream` wait for this event. The host blocks only for the event's host work.
  void wait(cudaStream_t stream) const {
    if (node_ != nullptr) {
      node_->all_of(progress::succeeded, [=](detail::completion& work) {
        work.hold_back(stream);
        return true;
      });
    }
  }
#endif

  template <class Events>
  friend event when_all(const Events& events);

 private:
  using progress = detail::event_node::progress;

  detail::event_node::pointer node_;
};

template <class Events>
event when_all(const Events& events) {
  std::vector<detail::event_node::pointer> parts;
  for (const event& each : events) {
    if (each.node_ != nullptr) {
      parts.push_back(each.node_);
    }
  }
  event all;
  all.node_ = std::make_shared<detail::event_node>(std::move(parts));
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
