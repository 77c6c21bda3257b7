// A copy of bytes on one thread. Stock's is a memmove, which only an output of new pages can improve on.
#pragma once

#include <thrust_ext/detail/verdict.h>
#include <thrust_ext/system/host/pages.h>
#include <cstring>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

__attribute__((noinline)) inline const char* copy_long(byte* out, const byte* in, size_t bytes) {
  const bool maps_ahead = host::is_untouched(out, bytes);
  host::write_in_steps(maps_ahead, out, 0, bytes,
                       [=](size_t begin, size_t end) { std::memcpy(out + begin, in + begin, end - begin); });
  return maps_ahead ? "untouched" : "memcpy";
}

template <size_t ElementBytes>
struct byte_copies {
  static constexpr size_t element_bytes = ElementBytes;
  static constexpr verdict gain =
      THRUST_EXT_X86 ? take(ceil_div(min_mapped_share_bytes, ElementBytes)) : leave(reason::as_fast);

  template <class T>
  static reason why_not_now(size_t count, T* out, const T* in) {
    return detail::unless(!detail::overlap(out, in, count), reason::overlap);
  }

  template <class Policy, class T>
  static const char* run(Policy& /*policy*/, std::ptrdiff_t /*found*/, size_t count, T* out, const T* in) {
    return host::copy_long(reinterpret_cast<byte*>(out), reinterpret_cast<const byte*>(in),
                           count * ElementBytes);
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
