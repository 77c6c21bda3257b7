// Room for what each block of a pass finds.
#pragma once

#include <thrust_ext/system/cpp/host_tuning.h>
#include <memory>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

// A few values lie on the stack, and more on the heap. They never come from the policy, whose memory may
// have just the size that stock needs.
template <class T>
class block_values {
 public:
  explicit block_values(size_t count)  // NOLINT(*-member-init): the values are default-initialised.
      : heap_(count > stack_count ? new T[count] : nullptr) {}

  T* data() { return heap_ != nullptr ? heap_.get() : reinterpret_cast<T*>(&stack_); }
  T& operator[](size_t block) { return data()[block]; }

 private:
  static constexpr size_t stack_count = max_stack_buffer_bytes / sizeof(T);

  std::unique_ptr<T[]> heap_;
  std::conditional_t<stack_count == 0, byte, T[detail::larger(1, stack_count)]> stack_;
};

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
