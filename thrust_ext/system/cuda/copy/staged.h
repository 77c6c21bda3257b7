// Long copies between pageable memory and the card. The driver moves them through pinned memory on one
// thread. Here several threads each do so with a part of our buffer.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <thrust_ext/system/cuda/memory/held.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Below this, starting the threads takes what they save.
inline constexpr size_t min_staged_bytes = size_t{16} << 20;
// Two threads download more slowly than the driver does, and more than eight only queue for the bus.
inline constexpr size_t min_staging_threads = 4;
inline constexpr size_t max_staging_threads = 8;
inline constexpr size_t staged_chunk_bytes = staging_bytes / max_staging_threads;

// These are weak, because before glibc 2.34 a program need not be linked with them.
extern "C" __attribute__((weak)) int thrust_ext_start_thread(pthread_t*, const pthread_attr_t*,
                                                             void* (*)(void*), void*) noexcept
    asm("pthread_create");
extern "C" __attribute__((weak)) int thrust_ext_join_thread(pthread_t, void**) asm("pthread_join");

struct transfer {
  byte* to;
  const byte* from;
  size_t bytes;
  cudaMemcpyKind kind;
  cudaStream_t stream;
  // Readies a part of a download's target, while the part is on its way.
  void (*prepare)(void* first, size_t bytes);
};

// New threads may run where their creator may.
inline size_t staging_threads() {
  cpu_set_t cores;
  const bool may_start = thrust_ext_start_thread != nullptr && thrust_ext_join_thread != nullptr &&
                         sched_getaffinity(0, sizeof(cores), &cores) == 0;
  return may_start ? smaller(static_cast<size_t>(CPU_COUNT(&cores)), max_staging_threads) : 1;
}

// A failure of CUDA's is left for stock's copy to report.
inline reason why_not_staged(const transfer& copy) {
  if (copy.bytes < min_staged_bytes) {
    return reason::size;
  }
  if (cuda::staging_threads() < min_staging_threads) {
    return reason::threads;
  }
  const bool is_upload = copy.kind == cudaMemcpyHostToDevice;
  cudaPointerAttributes host{};
  cudaPointerAttributes card{};
  int device = 0;
  if (!cuda::succeeded(cudaPointerGetAttributes(&host, is_upload ? copy.from : copy.to)) ||
      !cuda::succeeded(cudaPointerGetAttributes(&card, is_upload ? copy.to : copy.from)) ||
      !cuda::succeeded(cudaGetDevice(&device)) || host.type != cudaMemoryTypeUnregistered ||
      card.type != cudaMemoryTypeDevice || card.device != device) {
    return reason::memory;
  }
  // Such a GPU reads pageable memory itself.
  int shares_page_tables = 0;
  if (!cuda::succeeded(cudaDeviceGetAttribute(&shares_page_tables,
                                              cudaDevAttrPageableMemoryAccessUsesHostPageTables, device)) ||
      shares_page_tables != 0) {
    return reason::as_fast;
  }
  cudaStreamCaptureStatus capture{};
  return detail::unless(
      cuda::succeeded(cudaStreamIsCapturing(copy.stream, &capture)) && capture == cudaStreamCaptureStatusNone,
      reason::policy);
}

class staged_copy {
 public:
  staged_copy(const transfer& copy, byte* buffer) : copy_(copy), buffer_(buffer) {}

  // Returns false if a thread could not start or CUDA has failed. Any part may then have been copied.
  bool run(size_t threads) {
    pthread_t helpers[max_staging_threads];
    size_t started = 0;
    while (started + 1 < threads && thrust_ext_start_thread(&helpers[started], nullptr, help, this) == 0) {
      ++started;
    }
    started + 1 < threads ? fail() : copy_chunks();
    while (started != 0) {
      static_cast<void>(thrust_ext_join_thread(helpers[--started], nullptr));  // It fails only if misused.
    }
    return !has_failed_;
  }

 private:
  // A helper has nothing to add if it cannot enter the caller's context.
  static void* help(void* shared) {
    auto& self = *static_cast<staged_copy*>(shared);
    if (void* popped = nullptr; driver().push(self.context_) == cudaSuccess) {
      {
        const beside_captures scope;
        self.copy_chunks();
      }
      cuda::report(driver().pop(&popped), "leave a context");
    }
    return nullptr;
  }

  void copy_chunks() {
    byte* const own =
        buffer_ + __atomic_fetch_add(&threads_at_work_, 1, __ATOMIC_RELAXED) * staged_chunk_bytes;
    for (size_t begin = 0;
         (begin = __atomic_fetch_add(&next_, staged_chunk_bytes, __ATOMIC_RELAXED)) < copy_.bytes;) {
      if (!copy_chunk(copy_.to + begin, copy_.from + begin, smaller(staged_chunk_bytes, copy_.bytes - begin),
                      own)) {
        fail();
      }
    }
  }

  bool copy_chunk(byte* to, const byte* from, size_t bytes, byte* own) const {
    if (copy_.kind == cudaMemcpyHostToDevice) {
      std::memcpy(own, from, bytes);
      return cuda::succeeded(cudaMemcpyAsync(to, own, bytes, copy_.kind, copy_.stream)) && has_arrived();
    }
    if (!cuda::succeeded(cudaMemcpyAsync(own, from, bytes, copy_.kind, copy_.stream))) {
      return false;
    }
    copy_.prepare(to, bytes);
    if (!has_arrived()) {
      return false;
    }
    std::memcpy(to, own, bytes);
    return true;
  }

  bool has_arrived() const { return cuda::succeeded(cudaStreamSynchronize(copy_.stream)); }

  void fail() {
    __atomic_store_n(&has_failed_, true, __ATOMIC_RELAXED);
    __atomic_store_n(&next_, copy_.bytes, __ATOMIC_RELAXED);
  }

  transfer copy_;
  byte* buffer_;
  void* context_ = context::current().handle;
  size_t threads_at_work_ = 0;
  size_t next_ = 0;
  bool has_failed_ = false;
};

// If this declines, stock makes the whole copy, and reports any failure in its own way.
inline outcome copy_in_stages(const transfer& copy) {
  held_memory* const held = held_memory::current();
  byte* const buffer = held == nullptr ? nullptr : held->borrow_staging(copy.bytes);
  if (buffer == nullptr) {
    return reason::pinned;
  }
  // Earlier work comes first, even where the stream's name means another stream to each thread.
  const bool is_done = cuda::succeeded(cudaStreamSynchronize(copy.stream)) &&
                       staged_copy(copy, buffer).run(cuda::staging_threads());
  held->return_staging();
  return is_done ? outcome("staged") : reason::threads;
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
