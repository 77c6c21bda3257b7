// The host can read a universal or a pinned vector at any time. So a call on one waits as it does on stock,
// even within a `nosync_scope`.
#pragma once

#include <thrust_ext/dispatch/policies.h>
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/memory/waits.h>
#endif

// clang-format off
THRUST_NAMESPACE_BEGIN
template <typename, typename, typename, typename> class pointer;
THRUST_NAMESPACE_END
// clang-format on

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Whether a type is built on the pointer of such a vector, which unlike a device's has plain references.
template <class T>
inline constexpr bool reaches_host_memory = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool reaches_host_memory<Template<Parts...>> = (reaches_host_memory<Parts> || ...);
template <class T, class System, class Reference, class Derived>
inline constexpr bool reaches_host_memory<thrust::pointer<T, System, Reference, Derived>> =
    std::is_reference_v<Reference>;

template <class Policy, class... Arguments>
inline constexpr bool keeps_waits = system_of<Policy>::is_cuda && (reaches_host_memory<Arguments> || ...);

// Sets the thread's scopes aside while it lives.
template <bool IsNeeded>
struct scopes_set_aside {
  THRUST_EXT_HOST_DEVICE scopes_set_aside() {}  // NOLINT(*-use-equals-default): or it would be called unused.
};

#if THRUST_EXT_HAS_CUDA
template <>
class scopes_set_aside<true> {
 public:
  THRUST_EXT_HOST_DEVICE scopes_set_aside() { exchange(); }
  scopes_set_aside(const scopes_set_aside&) = delete;
  scopes_set_aside& operator=(const scopes_set_aside&) = delete;
  THRUST_EXT_HOST_DEVICE ~scopes_set_aside() { exchange(); }

 private:
  THRUST_EXT_HOST_DEVICE void exchange() {
#ifndef __CUDA_ARCH__
    std::swap(scopes_, process::nosync.scopes);
#endif
  }

  [[maybe_unused]] unsigned scopes_ = 0;
};
#endif

template <class Policy, class... Arguments>
using kept_waits = scopes_set_aside<keeps_waits<Policy, Arguments...>>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
