// Copies between the host and the card. Stock hands each that is a plain cudaMemcpy to one function, which it
// looks up by the two policies. That is true of `thrust::copy`, and of a vector's construction and
// assignment.
#pragma once

#include <thrust_ext/dispatch/systems.h>
#include <thrust_ext/system/cuda/copy/staged.h>
#include <thrust_ext/system/host/pages.h>
#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// As a template, this is compiled only in a file that copies.
template <class Byte>
__attribute__((noinline)) void run_transfer(Byte* to, const Byte* from, size_t bytes, cudaMemcpyKind kind,
                                            cudaStream_t stream) {
  const auto map_pages = [](void* first, size_t length) {
    host::advise(first, length, host::page_advice::map_for_writing);
  };
  const cuda::transfer copy{to, from, bytes, kind, stream, map_pages};
  const watch call(cuda::system{}, "copy", bytes, reason::size);
  const reason why = detail::is_disabled() ? reason::disabled : cuda::why_not_staged(copy);
  cudaError_t status = cudaSuccess;
  if (!call.record(why != reason::none ? why : cuda::copy_in_stages(copy))) {
    status = kind == cudaMemcpyHostToDevice
                 ? thrust::cuda_cub::trivial_copy_to_device(to, from, bytes, stream)
                 : thrust::cuda_cub::trivial_copy_from_device(to, from, bytes, stream);
  }
  thrust::cuda_cub::throw_on_error(status, "thrust_ext: failed to copy between the host and the device");
}

namespace overloads {

// The function's name depends on the release of CCCL.
#define THRUST_EXT_TRANSFER(name)                                                                        \
  template <class From, class To, class T, class Size, bool IsUpload = system_of<To>::is_cuda,           \
            std::enable_if_t<IsUpload != system_of<From>::is_cuda, int> = 0>                             \
  void name(From& source, To& target, T* to, const T* from, Size count) {                                \
    detail::run_transfer(reinterpret_cast<byte*>(to), reinterpret_cast<const byte*>(from),               \
                         static_cast<size_t>(count) * sizeof(T),                                         \
                         IsUpload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost,                     \
                         cuda::stream_of(::cuda::std::get<IsUpload>(::cuda::std::tie(source, target)))); \
  }
THRUST_EXT_TRANSFER(trivial_device_copy)
THRUST_EXT_TRANSFER(trivial_cross_system_copy_n)
#undef THRUST_EXT_TRANSFER

}  // namespace overloads
}  // namespace detail
THRUST_EXT_NAMESPACE_END
