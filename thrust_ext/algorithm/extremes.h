// min_element, max_element and minmax_element.
#pragma once

#include <cuda/std/__utility/pair.h>
#include <thrust_ext/algorithm/fold.h>
#include <thrust_ext/detail/fold/extreme_fold.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Under any comparator but `<` or `>` on numbers, the answer may depend on how the elements are paired.
template <class System, extreme... Sought>
struct extreme_search {
  template <class Input, class Compare = ::cuda::std::less<value_t<Input>>>
  static auto rewrite(Input first, Input last, const Compare& /*compare*/ = {}) {
    if constexpr (why_unfoldable<Input> != reason::none || !std::is_arithmetic_v<value_t<Input>>) {
      return left<detail::first_of(why_unfoldable<Input>, reason::element)>{};
    } else if constexpr (!is_plain_order<value_t<Input>, Compare> ||
                         !predicate_traits<Compare, Input, Input>::is_known) {
      return left<reason::functor>{};
    } else {
      constexpr order way =
          of_functor<Compare>.kind == operation::less ? order::ascending : order::descending;
      using fold = extreme_fold<predicate_traits<Compare, Input, Input>, value_t<Input>, way, Sought...>;
      return detail::fold_range<System>(last - first, fold{}, first)
          .returning([at = offset_from{first}](const auto& found) {
            if constexpr (sizeof...(Sought) == 1) {
              return at(found.indices[0]);
            } else {
              return ::cuda::std::pair<Input, Input>(at(found.indices[0]), at(found.indices[1]));
            }
          });
    }
  }
};

template <class System>
struct algorithm<names::min_element, System> : extreme_search<System, extreme::least> {};

template <class System>
struct algorithm<names::max_element, System> : extreme_search<System, extreme::greatest> {};

template <class System>
struct algorithm<names::minmax_element, System> : extreme_search<System, extreme::least, extreme::greatest> {
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
