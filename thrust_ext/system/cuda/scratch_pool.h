// Makes temporary buffers cheap: small ones by keeping a byte allocated, and large ones with a CUDA pool.
#pragma once

#include <thrust_ext/system/cuda/device_scope.h>
#include <thrust_ext/system/cuda/held_memory.h>

#include <atomic>
#include <unordered_map>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// The driver maps a block for the first small allocation, and unmaps it after the last. While one byte stays,
// cudaMalloc and cudaFree take a few microseconds in place of a hundred.
struct kept_byte {
  std::atomic<bool> is_tried{false};
  void* address = nullptr;
};

// It is cheapest while a small allocation lives, because the byte then lands in a block that is mapped
// already.
inline void keep_byte() {
  kept_byte* const kept = is_under_sanitizer() ? nullptr : per_context<kept_byte>::current();
  if (kept != nullptr && !kept->is_tried && !kept->is_tried.exchange(true)) {
    static_cast<void>(cuda::succeeded(cudaMalloc(&kept->address, 1)));
  }
}

enum class lending : std::uint8_t {
  // The buffer comes with one byte from cudaMalloc. Allocating that byte fails wherever stock's cudaMalloc
  // would, as during a capture. Freeing it waits for the device, as stock's cudaFree does.
  with_wait,
  // The buffer is allocated and freed on the default stream, as under `par_nosync`.
  in_stream_order
};

class scratch_pool {
 public:
  scratch_pool() = default;
  scratch_pool(const scratch_pool&) = delete;
  scratch_pool& operator=(const scratch_pool&) = delete;

  // The context has died. That would have freed stock's buffers, but a pool and its memory outlive it.
  ~scratch_pool() {
    for (const auto& each : loans_) {
      static_cast<void>(cuda::succeeded(cudaFree(each.first)));  // A file without the drop-in may have.
    }
    if (pool_ != nullptr) {
      cuda::report(cudaMemPoolDestroy(pool_), "destroy a pool");
    }
  }

  // Null leaves the request to stock.
  void* lend(size_t bytes, lending way) {
    loan spare{nullptr, bytes};
    if (!is_worth_using(bytes, way) ||
        (way == lending::with_wait && !cuda::succeeded(cudaMalloc(&spare.waiting_byte, 1)))) {
      return nullptr;
    }
    cuda::keep_byte();
    void* const address = allocate(spare, way);
    if (spare.waiting_byte != nullptr) {
      release(spare.waiting_byte);
    }
    return address;
  }

  bool has_lent(void* address) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return loans_.count(address) != 0;
  }

  void take_back(void* address, lending way) {
    std::unique_lock<std::mutex> lock(mutex_);
    loan ended = loans_.extract(address).mapped();
    lock.unlock();
    const bool is_in_order = way == lending::in_stream_order && ended.waiting_byte == nullptr &&
                             per_context<scratch_pool>::current() == this;
    if (is_in_order) {
      cuda::check(cudaFreeAsync(address, thrust::cuda_cub::default_stream()),
                  "thrust_ext: failed to free scratch");
    } else {
      if (ended.waiting_byte == nullptr) {  // The buffer has outlived its scope.
        const device_scope scope(device_);
        if (!cuda::succeeded(cudaMalloc(&ended.waiting_byte, 1))) {
          cuda::check(cudaDeviceSynchronize(), "thrust_ext: failed to free scratch");
        }
      }
      release(ended.waiting_byte);
      release(address);
    }
    lock.lock();
    lent_bytes_ -= ended.bytes;
    trim(is_in_order);
  }

 private:
  struct loan {
    void* waiting_byte;
    size_t bytes;
  };

  static void release(void* address) { cuda::check(cudaFree(address), "thrust_ext: failed to free scratch"); }
  static size_t whole_granules(size_t bytes) { return bytes - bytes % pool_granule_bytes; }

  bool is_worth_using(size_t bytes, lending way) {
    const std::lock_guard<std::mutex> lock(mutex_);
    // In a scope, stock's buffer would make the call wait. Only a pool that keeps shrinking is worse.
    const bool is_in_order = way == lending::in_stream_order;
    if (is_in_order && pool_ == nullptr) {
      stock_requests_ = requests_to_earn_pool;
    }
    if (stock_requests_ < requests_to_earn_pool && !(is_in_order && bytes < driver_block_bytes)) {
      ++stock_requests_;
      return false;
    }
    if (size_t free_bytes = 0, device_bytes = 0;
        !max_idle_bytes_ && cuda::succeeded(cudaMemGetInfo(&free_bytes, &device_bytes))) {
      max_idle_bytes_ = scratch_setting().value_or(device_bytes / device_bytes_per_idle_byte);
    }
    return bytes <= whole_granules(max_idle_bytes_.value_or(0));
  }

  // On success, `wanted` is exchanged for the loan that its address had before. There is none, unless a file
  // without the drop-in has freed a buffer of ours.
  void* allocate(loan& wanted, lending way) {
    const std::lock_guard<std::mutex> lock(mutex_);
    void* address = nullptr;
    if (!start() || !cuda::succeeded(cudaMallocFromPoolAsync(
                        &address, wanted.bytes, pool_,
                        way == lending::with_wait ? stream_ : thrust::cuda_cub::default_stream()))) {
      stock_requests_ = 0;
      return nullptr;
    }
    if (way == lending::with_wait) {
      // Our own stream has no work, so this is quick, and any stream may then use the memory.
      cuda::check(cudaStreamSynchronize(stream_), "thrust_ext: failed to allocate scratch");
    }
    lent_bytes_ += wanted.bytes;
    std::swap(loans_[address], wanted);
    lent_bytes_ -= wanted.bytes;
    return address;
  }

  // It fails on a device that has no pools.
  bool start() {
    if (pool_ == nullptr) {
      cudaMemPoolProps properties{};
      properties.allocType = cudaMemAllocationTypePinned;
      device_ = cuda::current_device();
      properties.location = {cudaMemLocationTypeDevice, device_};
      if (!cuda::succeeded(cudaMemPoolCreate(&pool_, &properties))) {
        pool_ = nullptr;
        return false;
      }
      // CUDA's own threshold would count the buffers that are in use, so `trim` does its job.
      std::uint64_t never = UINT64_MAX;
      cuda::check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &never),
                  "thrust_ext: failed to set up a pool");
    }
    return stream_ != nullptr || cuda::succeeded(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }

  // Growing a pool takes longer than cudaMalloc does. So a pool that had to shrink must be earned again.
  void trim(bool is_in_order) {
    const size_t allowed_bytes = whole_granules(lent_bytes_ + max_idle_bytes_.value_or(0));
    std::uint64_t reserved_bytes = 0;
    cuda::check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &reserved_bytes),
                "thrust_ext: failed to query a pool");
    if (reserved_bytes > allowed_bytes) {
      if (is_in_order) {  // The pool cannot give up a buffer that a kernel may still use.
        cuda::check(cudaStreamSynchronize(thrust::cuda_cub::default_stream()),
                    "thrust_ext: failed to synchronize");
      }
      cuda::check(cudaMemPoolTrimTo(pool_, allowed_bytes), "thrust_ext: failed to trim a pool");
      stock_requests_ = 0;
    }
  }

  std::mutex mutex_;
  unsigned stock_requests_ = 0;
  std::optional<size_t> max_idle_bytes_;
  int device_ = 0;
  cudaMemPool_t pool_ = nullptr;
  cudaStream_t stream_ = nullptr;
  std::unordered_map<void*, loan> loans_;
  size_t lent_bytes_ = 0;
};

// `stock_malloc()` serves the requests that the pool does not.
template <class StockMalloc>
void* allocate_scratch(size_t bytes, lending way, const StockMalloc& stock_malloc) {
  if (!may_hold_memory() || bytes == 0) {
    return stock_malloc();
  }
  if (bytes < driver_block_bytes && way == lending::with_wait) {
    void* const address = stock_malloc();
    cuda::keep_byte();
    return address;
  }
  scratch_pool* const pool = per_context<scratch_pool>::current();
  void* const address = pool == nullptr ? nullptr : pool->lend(bytes, way);
  return address != nullptr ? address : stock_malloc();
}

// Returns false, and does nothing, if the buffer is stock's. The current device need not be the buffer's.
inline bool return_to_pool(const volatile void* buffer, lending way) {
  void* const address = const_cast<void*>(buffer);
  scratch_pool* const pool =
      per_context<scratch_pool>::find([=](scratch_pool& each) { return each.has_lent(address); });
  if (pool != nullptr) {
    pool->take_back(address, way);
  }
  return pool != nullptr;
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
