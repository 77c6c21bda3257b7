// Hides from a test which device system it runs on.
#pragma once

#include <sys/mman.h>
#include <testing/support/checks.h>
#include <thrust/execution_policy.h>
#include <thrust_ext/stock.h>
#include <thrust_ext/system/cuda/words.h>
#include <thrust_ext/system/host/float_mode.h>
#include <thrust_ext/system/host/processor.h>

#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>

#define HOST_DEVICE THRUST_EXT_HOST_DEVICE

inline auto stock_device() {
  return thrust_ext::stock(thrust::device);
}

inline constexpr bool device_is_sequential = THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CPP;

#if THRUST_EXT_HAS_CUDA
inline const std::string device_system = "system=cuda";

inline void require(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

inline int gpu_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

inline bool has_device() {
  return gpu_count() > 0;
}

inline std::shared_ptr<void> allocate_on_device(size_t bytes) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

// These two wait before and after, so that they are ordered with work on any stream.
inline void copy_bytes(void* to, const void* from, size_t bytes) {
  require(cudaDeviceSynchronize());
  require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  require(cudaDeviceSynchronize());
}

inline void set_bytes(void* to, byte value, size_t bytes) {
  require(cudaDeviceSynchronize());
  require(cudaMemset(to, value, bytes));
  require(cudaDeviceSynchronize());
}
#else
inline const std::string device_system = THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_TBB   ? "system=tbb"
                                         : THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_OMP ? "system=omp"
                                                                                            : "system=cpp";

inline bool has_device() {
  return true;
}

inline std::shared_ptr<void> allocate_on_device(size_t bytes) {
  constexpr std::align_val_t alignment{4096};
  void* const first = operator new(bytes, alignment);
  if (bytes >= size_t{1} << 32) {
    madvise(first, bytes,
            MADV_HUGEPAGE);  // Only a hint: faults on small pages are most of such a test's time.
  }
  return {first, [](void* memory) { operator delete(memory, alignment); }};
}

inline void copy_bytes(void* to, const void* from, size_t bytes) {
  std::copy_n(static_cast<const byte*>(from), bytes, static_cast<byte*>(to));
}

inline void set_bytes(void* to, byte value, size_t bytes) {
  std::memset(to, value, bytes);
}
#endif

class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_device()) {
      GTEST_SKIP() << "no GPU";
    }
  }
};

class WithNarrowVectors : public testing::Test {
 protected:
  void SetUp() override {
    if (thrust_ext::detail::host::stock_has_wide_vectors) {
      GTEST_SKIP() << "with wide vectors, such short calls on one thread are stock's";
    }
  }
};

// Exactly `bytes` of the device system's memory, aligned to 256 and full of guard bytes.
class device_buffer {
 public:
  explicit device_buffer(size_t bytes) : memory_(allocate_on_device(bytes)), bytes_(bytes) { reset(); }
  explicit device_buffer(const byte_vector& contents) : device_buffer(contents.size()) {
    copy_bytes(at(0), contents.data(), bytes_);
  }

  void reset() { set_bytes(at(0), guard_byte, bytes_); }
  size_t size() const { return bytes_; }

  template <class T = byte>
  T* at(size_t offset_bytes) const {
    return reinterpret_cast<T*>(static_cast<byte*>(memory_.get()) + offset_bytes);
  }

  byte_vector read(size_t offset_bytes = 0, size_t bytes = SIZE_MAX) const {
    byte_vector contents(std::min(bytes, bytes_ - offset_bytes));
    copy_bytes(contents.data(), at(offset_bytes), contents.size());
    return contents;
  }

 private:
  std::shared_ptr<void> memory_;
  size_t bytes_;
};

template <class T>
std::vector<T> read_elements(const T* first, size_t count) {
  std::vector<T> elements(count);
  copy_bytes(elements.data(), first, count * sizeof(T));
  return elements;
}

// Pretends that the host has another processor, for one scope.
class pretend_processor {
 public:
  using processor = thrust_ext::detail::host::processor;

  explicit pretend_processor(processor pretended) {
    pretended.has_avx2 = pretended.has_avx2 && real_.has_avx2;
    thrust_ext::detail::host::this_processor() = pretended;
  }
  pretend_processor(const pretend_processor&) = delete;
  pretend_processor& operator=(const pretend_processor&) = delete;
  ~pretend_processor() { thrust_ext::detail::host::this_processor() = real_; }

 private:
  processor real_ = thrust_ext::detail::host::this_processor();
};

// Runs `check` on each path that the device system has, including those that only large ranges take.
inline void on_every_path(const std::function<void()>& check) {
#if THRUST_EXT_HAS_CUDA
  check();
  SCOPED_TRACE("tiles for small ranges");
  size_t& resident_threads = thrust_ext::detail::cuda::resident_threads();
  const size_t real = std::exchange(resident_threads, 64);
  check();
  resident_threads = real;
#else
  using processor = pretend_processor::processor;
  for (const processor& each : {processor{true, SIZE_MAX, 1}, processor{true, 0, 1},
                                processor{false, SIZE_MAX, 1}, processor{false, 0, 1}}) {
    SCOPED_TRACE(testing::Message() << "avx2 " << each.has_avx2 << ", cache " << each.cache_bytes);
    const pretend_processor scope(each);
    check();
  }
#endif
}
