// Within a scope, the block of a `device_vector` is kept for the next one. It still comes from cudaMalloc, so
// a file without the drop-in can free it.
#pragma once

#include <thrust/device_allocator.h>
#include <thrust_ext/system/cuda/memory/scratch.h>
#include <thrust_ext/system/cuda/memory/waits.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// A vector may live long, so it takes no block that is much too large.
inline void* kept_block_for_vector(size_t bytes) {
  constexpr size_t spare_bytes = 4096;
  return bytes != 0 && detail::skips_wait() ? cuda::take_kept_block(bytes, bytes + bytes / 8 + spare_bytes)
                                            : nullptr;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END

THRUST_NAMESPACE_BEGIN

template <>
inline device_ptr<void> device_ptr_memory_resource<device_memory_resource>::do_allocate(
    std::size_t bytes, std::size_t alignment) {
  namespace ours = ::thrust_ext::detail;
  void* const kept = ours::kept_block_for_vector(bytes);
  return device_ptr<void>(kept != nullptr ? kept : ours::cuda::allocate_or_free_kept([&] {
    return m_upstream->do_allocate(bytes, alignment).get();
  }));
}

template <>
inline void device_ptr_memory_resource<device_memory_resource>::do_deallocate(device_ptr<void> block,
                                                                              std::size_t bytes,
                                                                              std::size_t alignment) {
  namespace ours = ::thrust_ext::detail;
  if (block.get() == nullptr || !ours::skips_wait() || !ours::cuda::keeps_block(block.get())) {
    m_upstream->do_deallocate(upstream_ptr(block.get()), bytes, alignment);
  }
}

THRUST_NAMESPACE_END
