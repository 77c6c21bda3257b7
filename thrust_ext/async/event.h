// Events, and how they are joined.
#pragma once

#include <thrust_ext/async/completions.h>

#include <algorithm>
#include <exception>
#include <unordered_set>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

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
