// find, all_of, mismatch, is_sorted and their kin: each asks for the first index of something.
#pragma once

#include <cuda/std/__utility/pair.h>
#include <thrust_ext/algorithm/equality.h>
#include <thrust_ext/algorithm/fold.h>
#include <thrust_ext/detail/fold/search_fold.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System, sought Sought, class... Inputs>
constexpr shown shown_in_search() {
  constexpr bool has_pairs = Sought == sought::descent || sizeof...(Inputs) == 2;
  if constexpr (!System::is_cuda) {
    return has_pairs ? shown::const_copy : detail::unless_wrapped<Inputs...>(shown::const_element);
  } else if constexpr (!has_pairs) {
    return stock_searches_copies ? shown::copy : shown::element;
  } else if constexpr (Sought == sought::descent ? stock_searches_copies : stock_mismatches_copies) {
    return Sought == sought::descent ? shown::const_copy : shown::copy;
  } else {
    return detail::unless_wrapped<Inputs...>(shown::element);
  }
}

// The job finds an index, or `nowhere`.
template <class System, sought Sought, class Op, class... Inputs>
auto search(std::ptrdiff_t count, const Op& op, const Inputs&... inputs) {
  if constexpr (why_unfoldable<Inputs...> != reason::none) {
    return left<why_unfoldable<Inputs...>>{};
  } else {
    using traits = std::conditional_t<Sought == sought::descent, predicate_traits<Op, Inputs..., Inputs...>,
                                      predicate_traits<Op, Inputs...>>;
    using fold = search_fold<traits, Op, Sought, detail::shown_in_search<System, Sought, Inputs...>()>;
    return detail::fold_range<System>(count - std::ptrdiff_t{fold::reach}, fold{op}, inputs...);
  }
}

template <class Iterator>
auto place_or_end(Iterator first, Iterator last, size_t ahead = 0) {
  return [=](size_t index) { return index == nowhere ? last : offset_from{first}(index + ahead); };
}

template <bool Wanted>
struct is_found {
  bool operator()(size_t index) const { return (index != nowhere) == Wanted; }
};

template <class System, sought Sought>
struct place_search {
  template <class Input, class Op>
  static auto rewrite(Input first, Input last, Op op) {
    return detail::search<System, Sought>(last - first, op, first)
        .returning(detail::place_or_end(first, last));
  }
};

template <class System, sought Sought, bool Wanted>
struct logical_search {
  template <class Input, class Op>
  static auto rewrite(Input first, Input last, Op op) {
    return detail::search<System, Sought>(last - first, op, first).returning(is_found<Wanted>{});
  }
};

template <class System>
struct algorithm<names::find_if, System> : place_search<System, sought::match> {};

template <class System>
struct algorithm<names::find_if_not, System> : place_search<System, sought::mismatch> {};

template <class System>
struct algorithm<names::any_of, System> : logical_search<System, sought::match, true> {};

template <class System>
struct algorithm<names::none_of, System> : logical_search<System, sought::match, false> {};

template <class System>
struct algorithm<names::all_of, System> : logical_search<System, sought::mismatch, false> {};

template <class System>
struct algorithm<names::find, System> {
  template <class Input, class Value, if_plain_value<Value> = 0>
  static auto rewrite(Input first, Input last, const Value& value) {
    return algorithm<names::find_if, System>::rewrite(first, last,
                                                      detail::equality_with<System, Input>(value));
  }
};

template <class System>
struct algorithm<names::is_sorted_until, System> {
  template <class Input, class Compare = stock_operators::less<value_t<Input>>>
  static auto rewrite(Input first, Input last, Compare compare = {}) {
    return detail::search<System, sought::descent>(last - first, compare, first)
        .returning(detail::place_or_end(first, last, 1));
  }
};

template <class System>
struct algorithm<names::is_sorted, System> {
  template <class Input, class Compare = stock_operators::less<value_t<Input>>>
  static auto rewrite(Input first, Input last, Compare compare = {}) {
    return detail::search<System, sought::descent>(last - first, compare, first).returning(is_found<false>{});
  }
};

// On CUDA, stock converts the second range's elements to the first's type.
template <class System, class Input>
using default_equality = ::cuda::std::equal_to<std::conditional_t<System::is_cuda, value_t<Input>, void>>;

// From CCCL 3.4 on, the last argument may be the second range's end.
template <class Op, class Input>
using if_not_end = std::enable_if_t<!std::is_same_v<Op, Input>, int>;

template <class System>
struct algorithm<names::equal, System> {
  template <class Input1, class Input2, class Op = default_equality<System, Input1>,
            if_not_end<Op, Input2> = 0>
  static auto rewrite(Input1 first1, Input1 last1, Input2 first2, Op op = {}) {
    return detail::search<System, sought::mismatch>(last1 - first1, op, first1, first2)
        .returning(is_found<false>{});
  }
};

template <class System>
struct algorithm<names::mismatch, System> {
  template <class Input1, class Input2, class Op = default_equality<System, Input1>,
            if_not_end<Op, Input2> = 0>
  static auto rewrite(Input1 first1, Input1 last1, Input2 first2, Op op = {}) {
    return detail::search<System, sought::mismatch>(last1 - first1, op, first1, first2)
        .returning([=](auto found) {
          const auto index = detail::smaller(found, static_cast<size_t>(last1 - first1));
          return ::cuda::std::pair<Input1, Input2>(offset_from{first1}(index), offset_from{first2}(index));
        });
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
