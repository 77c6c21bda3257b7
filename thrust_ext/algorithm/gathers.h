// gather, gather_if and scatter_if: copies through a permutation iterator.
#pragma once

#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Elements, class Indices>
thrust::permutation_iterator<Elements, Indices> permuted(Elements elements, Indices indices) {
  return thrust::permutation_iterator<Elements, Indices>(elements, indices);
}

template <class System>
struct algorithm<names::gather, System> {
  template <class Map, class Input, class Output>
  static auto rewrite(Map first, Map last, Input input, Output output) {
    return detail::map<System>(last - first, output, copy_element{}, detail::permuted(input, first));
  }
};

template <class System>
struct algorithm<names::gather_if, System> {
  template <class Map, class Stencil, class Input, class Output, class Predicate = ::cuda::std::identity>
  static auto rewrite(Map first, Map last, Stencil stencil, Input input, Output output,
                      Predicate predicate = {}) {
    return detail::map<System>(last - first, detail::where(output, stencil, predicate), copy_element{},
                               detail::permuted(input, first));
  }
};

template <class System>
struct algorithm<names::scatter_if, System> {
  template <class Input, class Map, class Stencil, class Output, class Predicate = ::cuda::std::identity>
  static auto rewrite(Input first, Input last, Map indices, Stencil stencil, Output output,
                      Predicate predicate = {}) {
    return detail::map<System>(last - first,
                               detail::where(detail::permuted(output, indices), stencil, predicate),
                               copy_element{}, first);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
