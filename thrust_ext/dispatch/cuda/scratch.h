// Thrust's temporary arrays on CUDA get their memory from us, unless the policy has memory of its own. A
// buffer that the program asks for with `get_temporary_buffer` never comes this way, and stays cudaMalloc's.
#pragma once

#include <thrust_ext/detail/errors.h>
#include <thrust_ext/dispatch/cuda/policies.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Lookup finds a `served_policy` for the policies that reach our overloads, and for our own calls of stock.
namespace overloads {
template <class Policy, std::enable_if_t<system_of<Policy>::is_cuda, int> = 0>
THRUST_EXT_HOST_DEVICE Policy& served_policy(Policy& policy) {
  return policy;
}
}  // namespace overloads

namespace wrapped {
template <class Policy, std::enable_if_t<system_of<Policy>::is_cuda, int> = 0>
THRUST_EXT_HOST_DEVICE Policy& served_policy(stock_policy<Policy&>& stock) {
  return stock.policy;
}
}  // namespace wrapped

namespace lookup {
template <class Policy>
auto find_served_policy(Policy& policy) -> decltype(served_policy(policy)) {
  return served_policy(policy);
}
}  // namespace lookup

template <class Policy>
using served_policy_t =
    std::remove_reference_t<decltype(lookup::find_served_policy(std::declval<Policy&>()))>;

template <class Policy, class T, class = void>
inline constexpr bool serves_arrays = false;
template <class Policy, class T>
inline constexpr bool serves_arrays<Policy, T, std::void_t<served_policy_t<Policy>>> =
    cuda::has_held_scratch<served_policy_t<Policy>, T>;

// Adds its own lifetime to the report's time for temporary memory.
class buffer_timer {
 public:
  buffer_timer() : start_((process::switches & process::reports) != 0 ? process::nanoseconds_now() : 0) {}
  buffer_timer(const buffer_timer&) = delete;
  buffer_timer& operator=(const buffer_timer&) = delete;
  ~buffer_timer() {
    add(process::report.buffer_nanoseconds, start_ == 0 ? 0 : process::nanoseconds_now() - start_);
  }

  void add(process::tally& total, process::tally amount) const {
    if (start_ != 0) {
      process::add_to(total, amount);
    }
  }

 private:
  process::tally start_;
};

template <class Policy>
cuda::lending lending_for(Policy& policy) {
  return detail::defers_wait(lookup::find_served_policy(policy)) ? cuda::lending::in_stream_order
                                                                 : cuda::lending::with_wait;
}

// Null unless stock is running a call for us that waits once.
template <class Policy>
cuda::one_wait* one_wait_of([[maybe_unused]] Policy& policy) {
  return nullptr;
}
template <class Policy>
cuda::one_wait* one_wait_of(wrapped::stock_policy<Policy&>& stock) {
  return stock.call;
}

// `stock` is the allocator that the array has on stock.
template <class Allocator>
typename Allocator::pointer get_scratch(Allocator& stock, size_t count) {
  using T = typename Allocator::value_type;
  const buffer_timer timer;
  bool is_held = true;
  const auto stock_malloc = [&]() -> void* {
    is_held = false;
    return stock.allocate(count).get();
  };
  void* address = nullptr;
  if (detail::is_disabled() || count > max_object_bytes / sizeof(T)) {
    address = stock_malloc();
  } else {
    const cuda::lending way = detail::lending_for(stock.system());
    cuda::one_wait* const call = detail::one_wait_of(stock.system());
    address = call == nullptr ? nullptr : call->lend_block(count * sizeof(T), way);
    address = address != nullptr ? address : cuda::allocate_scratch(count * sizeof(T), way, stock_malloc);
  }
  timer.add(process::report.buffers, 1);
  timer.add(process::report.held_buffers, is_held ? 1 : 0);
  timer.add(process::report.buffer_bytes, count * sizeof(T));
  return typename Allocator::pointer(static_cast<T*>(address));
}

// An array's destructor calls this. Freeing fails after a kernel has failed, which every later wait reports.
template <class Allocator>
void return_scratch(Allocator& stock, typename Allocator::pointer buffer, size_t count) noexcept {
  const buffer_timer timer;
  const cuda::one_wait* const call = detail::one_wait_of(stock.system());
  if (detail::is_disabled()) {
    stock.deallocate(buffer, count);
  } else if (call == nullptr || !call->has_lent(buffer.get())) {
    cuda::report_failure("free a temporary buffer",
                         [&] { cuda::free_scratch(buffer.get(), detail::lending_for(stock.system())); });
  }
}

// The policy's own allocator gets its buffer back only after the waits that stock would have made by then.
template <class Allocator>
void return_own_scratch(Allocator& stock, typename Allocator::pointer buffer, size_t count) noexcept {
  if (cuda::one_wait* const call = detail::one_wait_of(stock.system())) {
    call->wait_without_throwing();
  }
  const paused_scopes pause;
  stock.deallocate(buffer, count);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END

THRUST_NAMESPACE_BEGIN
namespace detail {

template <typename>
struct no_throw_allocator;
template <typename, typename>
class temporary_allocator;

// Only a temporary array has this allocator. It adds no member, so that files without the drop-in agree on
// the array's layout.
template <class T, class Policy>
struct no_throw_allocator<temporary_allocator<T, Policy>> : temporary_allocator<T, Policy> {
  using stock = temporary_allocator<T, Policy>;

  template <class Other>
  struct rebind {
    using other = no_throw_allocator<typename stock::template rebind<Other>::other>;
  };

  THRUST_EXT_HOST_DEVICE no_throw_allocator(const stock& other) : stock(other) {}  // NOLINT(*-explicit-*)

  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE typename stock::pointer allocate(typename stock::size_type count) {
    if constexpr (::thrust_ext::detail::serves_arrays<Policy, T>) {
      if (THRUST_EXT_ON_HOST) {
        return ::thrust_ext::detail::get_scratch<stock>(*this, count);
      }
    }
    // The policy's own allocator may serve any stream, so it gets no block that a scope has kept.
    const ::thrust_ext::detail::paused_scopes pause;
    return stock::allocate(count);
  }

  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE void deallocate(typename stock::pointer buffer,
                                         typename stock::size_type count) noexcept {
    if constexpr (::thrust_ext::detail::serves_arrays<Policy, T>) {
      if (THRUST_EXT_ON_HOST) {
        ::thrust_ext::detail::return_scratch<stock>(*this, buffer, count);
        return;
      }
    } else if constexpr (::thrust_ext::detail::is_cuda_policy<Policy>) {
      if (THRUST_EXT_ON_HOST) {
        ::thrust_ext::detail::return_own_scratch<stock>(*this, buffer, count);
        return;
      }
    }
    stock::deallocate(buffer, count);
  }
};

}  // namespace detail
THRUST_NAMESPACE_END
