// Places, and finding, allocating and copying their memory.
#pragma once

#include <thrust_ext/algorithm/all.h>
#include <thrust_ext/detail/errors.h>
#include <thrust_ext/dispatch/own_policies.h>
#include <cstring>
#include <memory>
#include <new>
#include <string>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/contexts.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN

/// Where a segment's memory lives: on the host, or on one CUDA device.
class place {
 public:
  static constexpr place host() { return {true, -1}; }
  static constexpr place cuda(int number) { return {false, number}; }

  constexpr bool is_host() const { return is_host_; }

  /// The CUDA device's number, or -1 for the host.
  constexpr int device() const { return device_; }

  friend constexpr bool operator==(place a, place b) {
    return a.is_host_ == b.is_host_ && a.device_ == b.device_;
  }
  friend constexpr bool operator!=(place a, place b) { return !(a == b); }

 private:
  constexpr place(bool on_host, int number) : is_host_(on_host), device_(number) {}

  bool is_host_;
  int device_;
};

namespace detail {

// Host memory is worked on by all cores wherever either of Thrust's systems is TBB or OMP.
#if THRUST_EXT_HAS_TBB
using default_host_policy = std::remove_const_t<decltype(thrust_ext::tbb::par)>;
#elif THRUST_EXT_HAS_OMP
using default_host_policy = std::remove_const_t<decltype(thrust_ext::omp::par)>;
#else
using default_host_policy = std::remove_const_t<decltype(thrust_ext::host)>;
#endif

#if THRUST_EXT_HAS_CUDA

inline int device_count() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
      status == cudaErrorStubLibrary) {
    cudaGetLastError();  // A machine without a GPU still has the host.
    return 0;
  }
  cuda::check(status, "thrust_ext: failed to count the devices");
  return count;
}

// Where the device system's memory is allocated now.
inline place current_place() {
  return place::cuda(cuda::current_device());
}

inline place place_of(const volatile void* pointer) {
  cudaPointerAttributes memory{};
  if (device_count() > 0) {
    cuda::check(cudaPointerGetAttributes(&memory, const_cast<const void*>(pointer)),
                "thrust_ext: failed to find a pointer's device");
  }
  return memory.type == cudaMemoryTypeDevice || memory.type == cudaMemoryTypeManaged
             ? place::cuda(memory.device)
             : place::host();
}

// Makes a device current for one scope. Does nothing for the host.
class place_guard {
 public:
  explicit place_guard(place where)
      : scope_(where.is_host() ? cuda::context_scope() : cuda::enter_device(where.device())) {}

 private:
  cuda::context_scope scope_;
};
#else

inline int device_count() {
  return 0;
}
inline place current_place() {
  return place::host();
}
inline place place_of(const volatile void* /*pointer*/) {
  return place::host();
}

struct place_guard {
  explicit place_guard(place /*where*/) {}
};
#endif

inline void check_place(place where) {
  if (!where.is_host() && (where.device() < 0 || where.device() >= device_count())) {
    throw std::invalid_argument("thrust_ext: there is no CUDA device " + std::to_string(where.device()) +
                                ": " +
                                (THRUST_EXT_HAS_CUDA ? std::to_string(device_count()) + " are visible"
                                                     : "this file is not compiled for the CUDA system"));
  }
}

// Pinned host memory is slow to allocate, but GPUs copy to and from it several times as fast.
enum class host_memory : std::uint8_t { pageable, pinned_if_gpu };

// Uninitialised. Throws std::bad_alloc.
template <class T>
std::shared_ptr<T> allocate([[maybe_unused]] place where, size_t count,
                            [[maybe_unused]] host_memory kind = host_memory::pageable) {
  if (count == 0) {
    return nullptr;
  }
  if (overflows(count, sizeof(T), 4096)) {
    throw std::bad_array_new_length();
  }
#if THRUST_EXT_HAS_CUDA
  if (!where.is_host() || (kind == host_memory::pinned_if_gpu && device_count() > 0)) {
    const place_guard guard(where);
    void* memory = nullptr;
    const cudaError_t status = where.is_host()
                                   ? cudaHostAlloc(&memory, count * sizeof(T), cudaHostAllocPortable)
                                   : cudaMalloc(&memory, count * sizeof(T));
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw std::bad_alloc();
    }
    cuda::check(status, "thrust_ext: failed to allocate");
    return {static_cast<T*>(memory),
            [where, device = cuda::current_device(), owner = cuda::context::current()](void* owned) {
              // After a reset the memory is gone, and its address may be another allocation's.
              if (owner.is_alive()) {
                const auto scope = cuda::try_enter_device(device);
                cuda::report(where.is_host() ? cudaFreeHost(owned) : cudaFree(owned), "free memory");
              }
            }};
  }
#endif
  static constexpr std::align_val_t alignment{larger(64, alignof(T))};
  void* const memory = operator new(count * sizeof(T), alignment, std::nothrow);
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  return {static_cast<T*>(memory), [](void* owned) { operator delete(owned, alignment); }};
}

// A device's part of the copy is ordered on its default stream, and may not be done on return. A source on
// the host is free for other use by then.
inline void start_copy([[maybe_unused]] place to_place, void* to, [[maybe_unused]] place from_place,
                       const void* from, size_t bytes) {
#if THRUST_EXT_HAS_CUDA
  if (!to_place.is_host() || !from_place.is_host()) {
    const place_guard guard(from_place.is_host() ? to_place : from_place);
    cuda::check(to_place.is_host() || from_place.is_host()
                    ? cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, thrust::cuda_cub::default_stream())
                    : cudaMemcpyPeer(to, to_place.device(), from, from_place.device(), bytes),
                "thrust_ext: failed to copy between places");
    // Where the GPU can read pageable memory itself, the call does not copy it aside first.
    if (from_place.is_host()) {
      cuda::check(cudaStreamSynchronize(thrust::cuda_cub::default_stream()),
                  "thrust_ext: failed to synchronize");
    }
    return;
  }
#endif
  std::memcpy(to, from, bytes);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
