// A CUDA memory pool for temporary buffers. Its capacity bounds its memory, and the driver reserves twice as
// much address space.
#pragma once

#include <thrust_ext/system/cuda/memory/price.h>
#include <thrust_ext/system/cuda/status.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// The driver serves smaller allocations from shared blocks of this size. Larger ones come from our pool.
inline constexpr size_t driver_block_bytes = size_t{2} << 20;
inline constexpr size_t scratch_alignment_bytes = 256;
// A pool grows in these steps. Other processes cannot take its idle memory, so its size is bounded.
inline constexpr size_t pool_granule_bytes = size_t{32} << 20;
inline constexpr size_t device_bytes_per_held_byte = 256;
// Starting the pool takes as long as this many requests lose to cudaMalloc and cudaFree.
inline constexpr size_t requests_to_earn_pool = 64;

enum class lending : std::uint8_t {
  // Any stream may use the buffer, and returning it waits for the device, as stock's cudaFree does.
  with_wait,
  // The buffer is allocated and freed on the default stream, as under `par_nosync`.
  in_stream_order
};

// It is not thread-safe.
class scratch_pool {
 public:
  // Null leaves the request to cudaMalloc. `capacity_bytes()` is called only once the pool has been earned.
  template <class Capacity>
  void* lend(size_t bytes, lending way, const Capacity& capacity_bytes) {
    if (!price_.pay(1)) {
      return nullptr;
    }
    capacity_bytes_ = capacity_bytes() / pool_granule_bytes * pool_granule_bytes;
    if (bytes > capacity_bytes_) {
      return nullptr;
    }
    void* const address = start() ? allocate(bytes, way) : nullptr;
    has_started_ = has_started_ || address != nullptr;
    // A full pool refuses at once, but a start that fails is slow. It must be earned again, at twice the
    // price.
    if (!has_started_) {
      price_.raise();
    }
    return address;
  }

  size_t reserved_bytes() const {
    std::uint64_t bytes = 0;
    return pool_ == nullptr ||
                   cuda::succeeded(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &bytes))
               ? bytes
               : capacity_bytes_;
  }

  // A buffer that is still lent stays valid. A reset of the device ends the stream, but not the pool.
  void release(bool has_context) {
    if (pool_ != nullptr) {
      cuda::report(cudaMemPoolDestroy(pool_), "destroy a pool");
    }
    if (stream_ != nullptr && has_context) {
      cuda::report(cudaStreamDestroy(stream_), "destroy a stream");
    }
    *this = {};
  }

 private:
  // It fails on a device that has no pools, and before CUDA 12.2, whose pools cannot be bounded.
  bool start() {
#if CUDART_VERSION >= 12020
    if (pool_ == nullptr) {
      cudaMemPoolProps properties{};
      properties.allocType = cudaMemAllocationTypePinned;
      properties.location = {cudaMemLocationTypeDevice, cuda::current_device()};
      properties.maxSize = capacity_bytes_;
      if (!cuda::succeeded(cudaMemPoolCreate(&pool_, &properties))) {
        pool_ = nullptr;
      }
    }
#endif
    std::uint64_t never = UINT64_MAX;
    return stream_ != nullptr ||
           (pool_ != nullptr &&
            cuda::succeeded(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &never)) &&
            cuda::succeeded(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)));
  }

  void* allocate(size_t bytes, lending way) {
    cudaStream_t stream = way == lending::with_wait ? stream_ : thrust::cuda_cub::default_stream();
    void* address = nullptr;
    if (!cuda::succeeded(cudaMallocFromPoolAsync(&address, bytes, pool_, stream))) {
      return nullptr;
    }
    // Our own stream has no work, so this is quick, and any stream may then use the memory.
    if (way == lending::with_wait && !cuda::succeeded(cudaStreamSynchronize(stream))) {
      const beside_captures scope;
      cuda::report(cudaFreeAsync(address, stream), "free a temporary buffer");
      return nullptr;
    }
    return address;
  }

  price price_{requests_to_earn_pool};
  bool has_started_ = false;
  size_t capacity_bytes_ = 0;
  cudaMemPool_t pool_ = nullptr;
  cudaStream_t stream_ = nullptr;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
