// Pages of host memory to which a kernel writes its result, which saves a copy and a wait.
#pragma once

#include <thrust_ext/system/cuda/status.h>

#include <memory>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

struct alignas(result_page_bytes) result_page {
  byte bytes[result_page_bytes];
};

// Each call that is returning a value has a page to itself. It is not thread-safe.
class result_pages {
 public:
  // Null until enough calls have done without a page to pay for a new one.
  std::unique_ptr<result_page> borrow() {
    std::unique_ptr<result_page> page;
    if (!idle_.empty()) {
      page = std::move(idle_.back());
      idle_.pop_back();
    } else if (++copied_results_ > price_in_results_) {
      copied_results_ = 0;
      idle_.reserve(++pages_);  // So that `take_back` cannot throw.
      page = std::make_unique<result_page>();
      // Registering a page takes a tenth as long as a process's first cudaHostAlloc.
      const beside_captures scope;
      if (!cuda::succeeded(cudaHostRegister(page.get(), result_page_bytes, cudaHostRegisterMapped))) {
        page.reset();
        price_in_results_ *= 2;
      }
    }
    return page;
  }

  // No kernel may still write to the page.
  void take_back(std::unique_ptr<result_page> page) { idle_.push_back(std::move(page)); }

  // A reset of the device has unregistered the pages already.
  void release(bool has_context) {
    for (; !idle_.empty(); idle_.pop_back()) {
      if (has_context) {
        cuda::report(cudaHostUnregister(idle_.back().get()), "unregister a page");
      }
    }
  }

 private:
  size_t copied_results_ = 0;
  size_t price_in_results_ = results_to_earn_page;
  size_t pages_ = 0;
  std::vector<std::unique_ptr<result_page>> idle_;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
