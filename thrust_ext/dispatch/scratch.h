// Thrust's temporary buffers on CUDA come from us, unless the policy has memory of its own.
#pragma once

#include <cuda/std/__utility/pair.h>
#include <thrust/detail/pointer.h>
#include <thrust_ext/dispatch/routes.h>
#include <thrust_ext/dispatch/waits.h>
#include <thrust_ext/system/cuda/scratch_pool.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {

THRUST_EXT_PROBE_ROW(return_temporary_buffer, , (generic, A, std::ptrdiff_t), (generic, A))
THRUST_EXT_PROBE_ROW(malloc, , (cuda, size_t))
THRUST_EXT_PROBE_ROW(free, , (cuda, A))

// Its element type is an explicit argument, which no row can say.
template <class T, class Policy>
decoy_wins get_temporary_buffer(thrust::execution_policy<Policy>&, std::ptrdiff_t);

template <class Policy, class T, class = void>
inline constexpr bool overloads_get_temporary_buffer = false;

template <class Policy, class T>
inline constexpr bool overloads_get_temporary_buffer<
    Policy, T,
    std::enable_if_t<!std::is_same_v<decltype(get_temporary_buffer<T>(std::declval<unlisted<Policy>&>(),
                                                                      std::ptrdiff_t{})),
                                     decoy_wins>>> = true;

// Thrust's own overloads count too: those for an allocator, and from CCCL 3.0 on those for `par_nosync`.
template <class Policy, class T>
inline constexpr bool has_own_memory =
    overloads_get_temporary_buffer<Policy, T> || overloads_malloc<void, Policy, size_t> ||
    overloads_return_temporary_buffer<void, Policy, thrust::pointer<T, Policy>, std::ptrdiff_t> ||
    overloads_return_temporary_buffer<void, Policy, thrust::pointer<T, Policy>> ||
    overloads_free<void, Policy, thrust::pointer<T, Policy>>;

}  // namespace probe

THRUST_EXT_DEFINE_STOCK_CALL(malloc)
THRUST_EXT_DEFINE_STOCK_CALL(free)

#ifndef THRUST_CACHING_DEVICE_MALLOC
template <class Policy, class T>
struct takes_held_scratch<cuda::system, Policy, T> : std::bool_constant<!probe::has_own_memory<Policy, T>> {};
#endif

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
  return detail::defers_wait(policy) ? cuda::lending::in_stream_order : cuda::lending::with_wait;
}

template <class Policy>
void* get_scratch(Policy& policy, size_t bytes) {
  const buffer_timer timer;
  bool is_pooled = true;
  const auto stock_malloc = [&]() -> void* {
    is_pooled = false;
    return lookup::stock_malloc::run_stock(policy, bytes);
  };
  void* const address = detail::is_disabled()
                            ? stock_malloc()
                            : cuda::allocate_scratch(bytes, detail::lending_for(policy), stock_malloc);
  timer.add(process::report.buffers, 1);
  timer.add(process::report.pooled_buffers, is_pooled ? 1 : 0);
  timer.add(process::report.buffer_bytes, bytes);
  return address;
}

template <class Policy, class Pointer>
void return_scratch(Policy& policy, Pointer buffer) {
  const buffer_timer timer;
  if (!cuda::return_to_pool(thrust::raw_pointer_cast(buffer), detail::lending_for(policy))) {
    lookup::stock_free::run_stock(policy, buffer);
  }
}

namespace overloads {

THRUST_EXT_NO_EXEC_CHECK
template <class T, class Policy, std::enable_if_t<has_held_scratch<Policy, T>, int> = 0>
THRUST_EXT_HOST_DEVICE ::cuda::std::pair<T*, std::ptrdiff_t> get_temporary_buffer(const Policy& policy,
                                                                                  std::ptrdiff_t count) {
  auto& own = const_cast<Policy&>(policy);
  const size_t bytes = sizeof(T) * static_cast<size_t>(count);
  void* const address =
      THRUST_EXT_ON_HOST ? detail::get_scratch(own, bytes) : lookup::stock_malloc::run_stock(own, bytes);
  return {static_cast<T*>(address), address == nullptr ? 0 : count};
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Pointer,
          std::enable_if_t<has_held_scratch<Policy, pointee_t<Pointer>>, int> = 0>
THRUST_EXT_HOST_DEVICE void return_temporary_buffer(const Policy& policy, Pointer buffer,
                                                    std::ptrdiff_t /*count*/) {
  auto& own = const_cast<Policy&>(policy);
  THRUST_EXT_ON_HOST ? detail::return_scratch(own, buffer) : lookup::stock_free::run_stock(own, buffer);
}

}  // namespace overloads

}  // namespace detail
THRUST_EXT_NAMESPACE_END
