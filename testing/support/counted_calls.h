// Counts what a test asks of CUDA's runtime. The suite is linked with --wrap for each of these functions.
#pragma once

#include <pthread.h>
#include <atomic>
#include <cerrno>
#include <cstdint>

struct counted_calls {
  std::atomic<int> stream_waits{0};
  std::atomic<int> copies{0};
  std::atomic<int> memsets{0};
  std::atomic<int> frees{0};
  std::atomic<int> threads{0};
  // Starting any more threads fails.
  std::atomic<int> most_threads{INT32_MAX};

  void reset() { stream_waits = copies = memsets = frees = threads = 0; }
};

inline counted_calls counted;

// NOLINTBEGIN(bugprone-reserved-identifier, misc-definitions-in-headers): the linker asks for these names.
extern "C" {
cudaError_t __real_cudaStreamSynchronize(cudaStream_t);
cudaError_t __real_cudaMemcpyAsync(void*, const void*, size_t, cudaMemcpyKind, cudaStream_t);
cudaError_t __real_cudaMemsetAsync(void*, int, size_t, cudaStream_t);
cudaError_t __real_cudaFree(void*);
int __real_pthread_create(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

cudaError_t __wrap_cudaStreamSynchronize(cudaStream_t stream) {
  return ++counted.stream_waits, __real_cudaStreamSynchronize(stream);
}
cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream) {
  return ++counted.copies, __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
}
cudaError_t __wrap_cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return ++counted.memsets, __real_cudaMemsetAsync(to, value, bytes, stream);
}
cudaError_t __wrap_cudaFree(void* address) {
  return ++counted.frees, __real_cudaFree(address);
}
int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                          void* argument) {
  return ++counted.threads > counted.most_threads
             ? EAGAIN
             : __real_pthread_create(thread, attributes, start, argument);
}
}
// NOLINTEND(bugprone-reserved-identifier, misc-definitions-in-headers)
