// transform, transform_if and for_each.
#pragma once

#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System>
struct algorithm<names::transform, System> {
  template <class Input, class Output, class Op>
  static auto rewrite(Input first, Input last, Output output, Op op) {
    return detail::map<System>(last - first, output, op, first);
  }

  template <class Input1, class Input2, class Output, class Op>
  static auto rewrite(Input1 first1, Input1 last1, Input2 first2, Output output, Op op) {
    return detail::map<System>(last1 - first1, output, op, first1, first2);
  }
};

template <class System>
struct algorithm<names::transform_if, System> {
  template <class Input, class Output, class Op, class Predicate>
  static auto rewrite(Input first, Input last, Output output, Op op, Predicate predicate) {
    return detail::map<System>(last - first, detail::where(output, first, predicate), op, first);
  }

  template <class Input, class Stencil, class Output, class Op, class Predicate>
  static auto rewrite(Input first, Input last, Stencil stencil, Output output, Op op, Predicate predicate) {
    return detail::map<System>(last - first, detail::where(output, stencil, predicate), op, first);
  }

  template <class Input1, class Input2, class Stencil, class Output, class Op, class Predicate>
  static auto rewrite(Input1 first1, Input1 last1, Input2 first2, Stencil stencil, Output output, Op op,
                      Predicate predicate) {
    return detail::map<System>(last1 - first1, detail::where(output, stencil, predicate), op, first1, first2);
  }
};

template <class System>
struct algorithm<names::for_each, System> {
  template <class Input, class Op>
  static auto rewrite(Input first, Input last, Op op) {
    return detail::map<System>(last - first, no_output{}, op, first).returning(offset_from{first});
  }
};

template <class System>
struct algorithm<names::for_each_n, System> {
  template <class Input, class Size, class Op, if_count<Size> = 0>
  static auto rewrite(Input first, Size count, Op op) {
    return detail::map<System>(static_cast<std::ptrdiff_t>(count), no_output{}, op, first)
        .returning(offset_from{first});
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
