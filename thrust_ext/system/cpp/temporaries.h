// The temporary memory of the host's algorithms. What does not fit the stack comes from the policy.
#pragma once

#include <thrust_ext/detail/temporary_array.h>
#include <thrust_ext/system/cpp/processor.h>
#include <cuda/std/tuple>
#include <new>
#include <optional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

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

#if THRUST_EXT_X86
// The system's header for this declares names that a program may use.
extern "C" int thrust_ext_madvise(void* first, size_t bytes, int advice) noexcept asm("madvise");
#endif

// A large buffer is fresh from the system, and faults on its small pages would take longer than a sort. This
// is only a hint, so its failure does not matter.
inline void ask_for_huge_pages([[maybe_unused]] byte* first, [[maybe_unused]] size_t bytes) {
#if THRUST_EXT_X86
  constexpr int huge_pages = 14;
  if (bytes >= min_fresh_buffer_bytes) {
    const size_t head = bytes_to_boundary(address_of(first), page_bytes);
    thrust_ext_madvise(first + head, (bytes - head) / page_bytes * page_bytes, huge_pages);
  }
#endif
}

// Room for `count` elements, of which none is constructed.
template <class T, class Policy>
class temporary {
 public:
  temporary(Policy& policy, size_t count)
      : bytes_(0, policy, count == 0 ? 0 : count * sizeof(T) + slack_bytes) {
    cpp::ask_for_huge_pages(bytes_.data().get(), count * sizeof(T));
  }

  // Null if there is room for none.
  T* data() {
    byte* const first = bytes_.data().get();
    return reinterpret_cast<T*>(slack_bytes == 0 ? first
                                                 : first + bytes_to_boundary(address_of(first), alignof(T)));
  }

 private:
  static constexpr size_t slack_bytes = alignof(T) > alignof(std::max_align_t) ? alignof(T) : 0;

  thrust::detail::temporary_array<byte, Policy> bytes_;
};

// How many blocks can each keep a T on the stack.
template <class T>
inline constexpr size_t blocks_on_stack =
    smaller(max_blocks, max_block_values_bytes / sizeof(std::optional<T>));

// A value for each block. All are empty at first.
template <class T, class Policy>
class block_values {
 public:
  block_values(Policy& policy, size_t blocks)  // NOLINT(*-member-init)
      : elsewhere_(policy, blocks > blocks_on_stack<T> ? blocks : 0),
        first_(blocks > blocks_on_stack<T> ? elsewhere_.data() : reinterpret_cast<std::optional<T>*>(stack_)),
        blocks_(blocks) {
    for (size_t i = 0; i != blocks_; ++i) {
      ::new (static_cast<void*>(first_ + i)) std::optional<T>;
    }
  }
  block_values(const block_values&) = delete;
  block_values& operator=(const block_values&) = delete;
  ~block_values() {
    for (size_t i = 0; i != blocks_; ++i) {
      first_[i].reset();
    }
  }

  std::optional<T>* data() { return first_; }

 private:
  alignas(std::optional<T>) byte stack_[detail::larger(1, blocks_on_stack<T> * sizeof(std::optional<T>))];
  temporary<std::optional<T>, Policy> elsewhere_;
  std::optional<T>* first_;
  size_t blocks_;
};

template <class T>
const T* pointer_to(const std::optional<T>& value) {
  return value ? __builtin_addressof(*value) : nullptr;
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
