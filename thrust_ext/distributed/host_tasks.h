// Shares out the host's pieces of a call.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

#include <thrust/for_each.h>

#include <exception>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Calls `work(task)` for each task, and then throws the exception of the first that had one. Thrust's own
// loop would end the program on OpenMP.
template <class Policy, class Work>
void run_host_tasks(const Policy& policy, const std::vector<size_t>& tasks, const Work& work) {
  std::vector<std::exception_ptr> errors(tasks.size());
  thrust::for_each_n(policy, tasks.data(), tasks.size(), [&](const size_t& task) {
    try {
      work(task);
    } catch (...) {
      errors[static_cast<size_t>(&task - tasks.data())] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
