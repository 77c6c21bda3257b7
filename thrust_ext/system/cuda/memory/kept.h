// Blocks from cudaMalloc that were returned within a scope. cudaFree would wait, so they are kept for the
// next request. Work on the default stream may still be using them, which orders it before that request's.
#pragma once

#include <thrust_ext/report/switches.h>
#include <thrust_ext/system/cuda/contexts.h>
#include <mutex>
#include <new>

namespace thrust_ext::process_2 {

inline constexpr std::size_t max_kept_blocks = 512;

struct kept_block {
  void* address;
  std::size_t bytes;
  void* context;
  unsigned long long context_id;
  // Each thread may have a default stream of its own, so only this one gets the block again.
  unsigned long long thread;
};

// A scope may end in a file that is built for other GPUs, or without nvcc, so the process has one list.
struct kept_list {
  std::mutex mutex;
  unsigned long long threads = 0;
  std::size_t count = 0;
  kept_block oldest_first[max_kept_blocks] = {};

  kept_block remove(std::size_t index) {
    const kept_block removed = oldest_first[index];
    std::memmove(oldest_first + index, oldest_first + index + 1, (--count - index) * sizeof(kept_block));
    return removed;
  }
};

THRUST_EXT_PER_PROCESS kept_list kept_blocks;
// Zero until the thread has kept a block.
THRUST_EXT_PER_PROCESS thread_local unsigned long long keeping_thread = 0;

}  // namespace thrust_ext::process_2

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// The smallest of this thread's blocks that has from `bytes` to `most_bytes`, or null.
inline void* take_kept_block(size_t bytes, size_t most_bytes) {
  const unsigned long long context_id = context::current().id;
  process::kept_list& list = process::kept_blocks;
  const std::lock_guard<std::mutex> lock(list.mutex);
  size_t best = list.count;
  for (size_t i = 0; i != list.count; ++i) {
    const process::kept_block& block = list.oldest_first[i];
    if (block.thread == process::keeping_thread && block.context_id == context_id && block.bytes >= bytes &&
        block.bytes <= most_bytes) {
      best = i;
      most_bytes = block.bytes;
    }
  }
  return best == list.count ? nullptr : list.remove(best).address;
}

// Frees the block at index `choose(list)`, until that is the list's count. Returns whether it freed any.
template <class Choose>
bool free_kept_blocks(const Choose& choose) {
  process::kept_list& list = process::kept_blocks;
  for (bool has_freed = false;; has_freed = true) {
    std::unique_lock<std::mutex> lock(list.mutex);
    const size_t index = choose(list);
    if (index == list.count) {
      return has_freed;
    }
    const process::kept_block block = list.remove(index);
    lock.unlock();  // cudaFree waits, perhaps for a kernel that another thread has yet to end.
    if (context{block.context, block.context_id}.is_alive()) {
      cuda::report(cudaFree(block.address), "free a kept block");
    }
  }
}

inline bool free_all_kept_blocks() {
  return cuda::free_kept_blocks([](const process::kept_list& /*list*/) { return size_t{0}; });
}

inline void free_own_kept_blocks() {
  cuda::free_kept_blocks([](const process::kept_list& list) {
    size_t index = 0;
    while (index != list.count && list.oldest_first[index].thread != process::keeping_thread) {
      ++index;
    }
    return index;
  });
}

// Frees the oldest blocks, to leave a free place in the list and at most `most_bytes` in the current context.
inline void trim_kept_blocks(size_t most_bytes) {
  cuda::free_kept_blocks([most_bytes, id = context::current().id](const process::kept_list& list) {
    size_t bytes = 0;
    size_t oldest = 0;
    for (size_t i = list.count; i-- != 0;) {
      if (list.oldest_first[i].context_id == id) {
        bytes += list.oldest_first[i].bytes;
        oldest = i;
      }
    }
    return list.count == process::max_kept_blocks ? 0 : bytes > most_bytes ? oldest : list.count;
  });
}

// Returns false, and keeps nothing, if the block is too large or is not the current context's.
inline bool keep_block(void* address, size_t most_kept_bytes) {
  const context now = context::current();
  const auto bytes = cuda::fact_of<size_t>(address, allocation_fact::bytes);
  if (bytes > most_kept_bytes || cuda::fact_of<void*>(address, allocation_fact::context) != now.handle) {
    return false;
  }
  cuda::trim_kept_blocks(most_kept_bytes - bytes);
  process::kept_list& list = process::kept_blocks;
  const std::lock_guard<std::mutex> lock(list.mutex);
  if (list.count == process::max_kept_blocks) {
    return false;
  }
  process::keeping_thread = process::keeping_thread != 0 ? process::keeping_thread : ++list.threads;
  list.oldest_first[list.count++] = {address, bytes, now.handle, now.id, process::keeping_thread};
  return true;
}

// `allocate()` throws std::bad_alloc, as stock's does. The kept blocks may be all that it lacks.
template <class Allocate>
void* allocate_or_free_kept(const Allocate& allocate) {
  try {
    return allocate();
  } catch (const std::bad_alloc&) {
    if (!cuda::free_all_kept_blocks()) {
      throw;
    }
  }
  return allocate();
}

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
