// A CUDA memory pool for temporary buffers. Its capacity bounds its memory, and the driver reserves twice as
// much address space.
#pragma once

#include <thrust_ext/system/cuda/status.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// The driver serves smaller allocations from shared blocks of this size. Larger ones come from our pool.
inline constexpr size_t driver_block_bytes = size_t{2} << 20;
inline constexpr size_t scratch_alignment_bytes = 256;
// A pool grows in these steps. Other processes cannot take its idle memory, so its size is bounded.
inline constexpr size_t pool_granule_bytes = size_t{32} << 20;
inline constexpr size_t device_bytes_per_held_byte = 256;
// The pool is started once the requests have lost as much time without it as its start takes. A large
// request loses a cudaMalloc and a cudaFree. A small one loses a wait, and only within a `nosync_scope`.
inline constexpr size_t pool_start_microseconds = 10'240;
inline constexpr size_t large_malloc_microseconds = 160;
inline constexpr size_t skipped_wait_microseconds = 20;

enum class lending : std::uint8_t {
  // Any stream may use the buffer, and returning it waits for the device, as stock's cudaFree does.
  with_wait,
  // The buffer is allocated and freed on the default stream, as under `par_nosync`.
  in_stream_order
};

// It is not thread-safe.
class scratch_pool {
 public:
  // Null leaves the request to cudaMalloc. `capacity_bytes()` is called once, when the pool has been earned.
  template <class Capacity>
  void* lend(size_t bytes, lending way, const Capacity& capacity_bytes) {
    if (lost_microseconds_ < price_microseconds_) {
      lost_microseconds_ +=
          bytes < driver_block_bytes ? skipped_wait_microseconds : large_malloc_microseconds;
      return nullptr;
    }
    if (capacity_bytes_ == unknown) {
      capacity_bytes_ = capacity_bytes() / pool_granule_bytes * pool_granule_bytes;
    }
    if (bytes > capacity_bytes_) {
      return nullptr;
    }
    void* const address = start() ? allocate(bytes, way) : nullptr;
    has_started_ = has_started_ || address != nullptr;
    // A full pool refuses at once, but a start that fails is slow. It must be earned again, at twice the
    // price.
    if (!has_started_) {
      price_microseconds_ *= 2;
      lost_microseconds_ = 0;
    }
    return address;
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
  static constexpr size_t unknown = SIZE_MAX;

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

  // What the requests so far have lost without a pool, and how much that must be before it is started.
  size_t lost_microseconds_ = 0;
  size_t price_microseconds_ = pool_start_microseconds;
  bool has_started_ = false;
  size_t capacity_bytes_ = unknown;
  cudaMemPool_t pool_ = nullptr;
  cudaStream_t stream_ = nullptr;
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
