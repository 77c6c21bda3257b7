// copy, uninitialized_copy and reverse_copy, within one system.
#pragma once

#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Input, class Output>
using is_memcpy =
    std::conjunction<thrust::is_contiguous_iterator<Input>, thrust::is_contiguous_iterator<Output>,
                     std::is_same<value_t<Input>, value_t<Output>>>;

// Stock copies with memmove on one thread, and with cudaMemcpy on CUDA.
template <class System, class Input, class Output>
auto copy_range([[maybe_unused]] Input first, [[maybe_unused]] std::ptrdiff_t count,
                [[maybe_unused]] Output output) {
  if constexpr (!System::is_parallel || (System::is_cuda && is_memcpy<Input, Output>::value)) {
    return left<reason::as_fast>{};
  } else {
    return detail::map<System>(count, output, copy_element{}, first);
  }
}

// Constructing a number from a number is assigning it.
template <class System, class Input, class Output>
auto construct_range([[maybe_unused]] Input first, [[maybe_unused]] std::ptrdiff_t count,
                     [[maybe_unused]] Output output) {
  if constexpr (System::is_cuda) {
    return left<reason::algorithm>{};
  } else if constexpr (!is_plain_range<Output> || !is_number<value_t<Input>> || !is_number<value_t<Output>>) {
    return left<reason::element>{};
  } else {
    return detail::copy_range<System>(first, count, output);
  }
}

template <class System>
struct algorithm<names::copy, System> {
  template <class Input, class Output>
  static auto rewrite(Input first, Input last, Output output) {
    return detail::copy_range<System>(first, last - first, output);
  }
};

template <class System>
struct algorithm<names::copy_n, System> {
  template <class Input, class Size, class Output, if_count<Size> = 0>
  static auto rewrite(Input first, Size count, Output output) {
    return detail::copy_range<System>(first, static_cast<std::ptrdiff_t>(count), output);
  }
};

template <class System>
struct algorithm<names::uninitialized_copy, System> {
  template <class Input, class Output>
  static auto rewrite(Input first, Input last, Output output) {
    return detail::construct_range<System>(first, last - first, output);
  }
};

template <class System>
struct algorithm<names::uninitialized_copy_n, System> {
  template <class Input, class Size, class Output, if_count<Size> = 0>
  static auto rewrite(Input first, Size count, Output output) {
    return detail::construct_range<System>(first, static_cast<std::ptrdiff_t>(count), output);
  }
};

template <class System>
struct algorithm<names::reverse_copy, System> {
  template <class Input, class Output>
  static auto rewrite(Input first, Input last, Output output) {
    return detail::map<System>(last - first, output, copy_element{}, stock_reverse_iterator<Input>(last));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
