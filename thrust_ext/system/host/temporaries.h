// The host's buffers for elements. They come from the policy, and are never larger than stock's.
#pragma once

#include <thrust_ext/detail/probe.h>
#include <thrust_ext/system/host/pages.h>
#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Whether a T can be assigned to memory that holds none yet, and need not be destroyed.
template <class T>
inline constexpr bool is_storable =
    std::is_trivially_copyable_v<T> && std::is_trivially_copy_constructible_v<T> &&
    std::is_trivially_copy_assignable_v<T> && !std::is_volatile_v<T>;
template <class... Ts>
inline constexpr bool is_storable<::cuda::std::tuple<Ts...>> = (is_storable<Ts> && ...);
template <class First, class Second>
inline constexpr bool is_storable<::cuda::std::pair<First, Second>> =
    is_storable<First> && is_storable<Second>;

// Room for `count` elements, of which none is constructed. The policy is asked for a type of T's alignment.
template <class T, class Policy>
class temporary {
 public:
  temporary(Policy& policy, size_t count) : units_(0, policy, count == 0 ? 0 : count + spare_units) {
    // The advice would outlast our use of the program's own memory.
    if constexpr (!probe::has_own_memory<Policy, unit>) {
      host::ask_for_huge_pages(first_byte(), count * sizeof(T));
    }
  }

  // Null if there is room for none.
  T* data() {
    byte* const first = first_byte();
    return reinterpret_cast<T*>(spare_units == 0 ? first
                                                 : first + bytes_to_boundary(address_of(first), alignof(T)));
  }

 private:
  struct unit {
    alignas(T) byte bytes[sizeof(T)];
  };

  // Thrust's own buffers come from malloc, whatever their type.
  static constexpr size_t spare_units = alignof(T) > alignof(std::max_align_t) ? 1 : 0;

  byte* first_byte() { return reinterpret_cast<byte*>(units_.data().get()); }

  thrust::detail::temporary_array<unit, Policy> units_;
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
