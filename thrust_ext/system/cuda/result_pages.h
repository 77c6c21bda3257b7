// Pages of host memory to which a kernel writes its result, which saves a copy and a wait.
#pragma once

#include <thrust_ext/system/cuda/held_memory.h>

#include <atomic>
#include <memory>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

struct alignas(result_page_bytes) result_page {
  byte bytes[result_page_bytes];
};

// Each call that is returning a value has a page to itself.
class result_pages {
 public:
  // Null in a process's first few calls, because looking up the current context would slow them.
  static result_pages* current() {
    static std::atomic<unsigned> calls{0};
    const bool is_early = calls.load(std::memory_order_relaxed) < results_without_context && ++calls != 0;
    return is_early || !may_hold_memory() ? nullptr : per_context<result_pages>::current();
  }

  // Null until enough calls have done without a page to pay for a new one.
  std::unique_ptr<result_page> borrow() {
    const std::lock_guard<std::mutex> lock(mutex_);
    std::unique_ptr<result_page> page;
    if (!idle_.empty()) {
      page = std::move(idle_.back());
      idle_.pop_back();
    } else if (++copied_results_ > results_to_earn_page) {
      copied_results_ = 0;
      idle_.reserve(++pages_);  // So that `take_back` cannot throw.
      page = std::make_unique<result_page>();
      // Registering a page takes a tenth as long as a process's first cudaHostAlloc.
      const beside_captures scope;
      if (!cuda::succeeded(cudaHostRegister(page.get(), result_page_bytes, cudaHostRegisterMapped))) {
        page.reset();
      }
    }
    return page;
  }

  // No kernel may still write to the page.
  void take_back(std::unique_ptr<result_page> page) {
    if (is_under_sanitizer()) {
      cuda::report(cudaHostUnregister(page.get()), "unregister a page");
      return;
    }
    const std::lock_guard<std::mutex> lock(mutex_);
    idle_.push_back(std::move(page));
  }

 private:
  std::mutex mutex_;
  unsigned copied_results_ = 0;
  size_t pages_ = 0;
  std::vector<std::unique_ptr<result_page>> idle_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
