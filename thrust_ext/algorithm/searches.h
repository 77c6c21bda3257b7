// find, all_of, mismatch, is_sorted and their kin: each asks for the first index of something.
#pragma once

#include <thrust_ext/algorithm/equality.h>
#include <thrust_ext/detail/fold/search_fold.h>

#include <cuda/std/__utility/pair.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(find, A, A, const B&);
THRUST_EXT_DECLARE_SYSTEM_DECOYS(find_if, A, A, B);
THRUST_EXT_DECLARE_DECOYS(find_if_not, A, A, B);
THRUST_EXT_DECLARE_DECOY(thrust, all_of, A, A, B);
THRUST_EXT_DECLARE_DECOYS(mismatch, A, A, B);
THRUST_EXT_DECLARE_DECOYS(mismatch, A, A, B, C);
THRUST_EXT_DECLARE_DECOYS(equal, A, A, B);
THRUST_EXT_DECLARE_DECOYS(equal, A, A, B, C);
THRUST_EXT_DECLARE_DECOY(thrust, is_sorted_until, A, A, B);
THRUST_EXT_DEFINE_PROBE(find);
THRUST_EXT_DEFINE_PROBE(find_if);
THRUST_EXT_DEFINE_PROBE(find_if_not);
THRUST_EXT_DEFINE_PROBE(all_of);
THRUST_EXT_DEFINE_PROBE(mismatch);
THRUST_EXT_DEFINE_PROBE(equal);
THRUST_EXT_DEFINE_PROBE(is_sorted_until);
}  // namespace probe
THRUST_EXT_DEFINE_STOCK_CALL(find_if)
THRUST_EXT_DEFINE_STOCK_CALL(find_if_not)
THRUST_EXT_DEFINE_STOCK_CALL(mismatch)
THRUST_EXT_DEFINE_STOCK_CALL(is_sorted_until)

template <class Policy, sought Sought, class... Inputs>
constexpr shown shown_in_search() {
  constexpr bool has_pairs = Sought == sought::descent || sizeof...(Inputs) == 2;
  if constexpr (!runs_on_cuda<Policy>) {
    return has_pairs ? shown::const_copy : detail::unless_wrapped<Inputs...>(shown::const_element);
  } else if constexpr (!has_pairs) {
    return stock_searches_copies ? shown::copy : shown::element;
  } else if constexpr (Sought == sought::descent ? stock_searches_copies : stock_mismatches_copies) {
    return Sought == sought::descent ? shown::const_copy : shown::copy;
  } else {
    return detail::unless_wrapped<Inputs...>(shown::element);
  }
}

template <class Policy, sought Sought, class Op, class... Inputs>
struct search_choice {
  using traits = std::conditional_t<Sought == sought::descent, predicate_traits<Op, Inputs..., Inputs...>,
                                    predicate_traits<Op, Inputs...>>;
  using type = search_fold<traits, Op, Sought, detail::shown_in_search<Policy, Sought, Inputs...>()>;
};

template <class Policy, sought Sought, class Op, class First, class... Others>
using may_search = std::conjunction<
    may_fold<Policy, search_choice<Policy, Sought, Op, First, Others...>, First, Others...>,
    need<reason::overload, probe::no_user_find_if<void, Policy, First, First, Op>,
         probe::no_user_find_if_not<void, Policy, First, First, Op>, probe::no_user_fold<Policy, First, Op>>>;

THRUST_EXT_NO_EXEC_CHECK
template <sought Sought, class Policy, class Op, class First, class... Others>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE First search_on_stock(Policy& policy, Op op, First first,
                                                                      First last, Others... others) {
  if constexpr (Sought == sought::match) {
    return lookup::stock_find_if(policy, first, last, op);
  } else if constexpr (Sought == sought::descent) {
    return lookup::stock_is_sorted_until(policy, first, last, op);
  } else if constexpr (sizeof...(Others) == 0) {
    return lookup::stock_find_if_not(policy, first, last, op);
  } else {
    return lookup::stock_mismatch(policy, first, last, others..., op).first;
  }
}

// Where the search ends: `last` if it finds nothing.
THRUST_EXT_NO_EXEC_CHECK
template <sought Sought, class Policy, class Op, class First, class... Others>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE First search(const char* algorithm, Policy& policy, Op op,
                                                             First first, First last, Others... others) {
  using fold_type = typename search_choice<Policy, Sought, Op, First, Others...>::type;
  const auto count = static_cast<std::ptrdiff_t>(last - first) - std::ptrdiff_t{fold_type::reach};
  size_t index = fold_type::none;
  if (count > 0) {
    fold_type fold{op};
    if (!detail::try_fold(algorithm, policy, index, count, fold, first, others...)) {
      if constexpr (fold_may_decline<Policy, fold_type, First, Others...>) {
        return detail::search_on_stock<Sought>(policy, op, first, last, others...);
      }
    }
  }
  return index == fold_type::none ? last : first + static_cast<std::ptrdiff_t>(index + fold_type::reach);
}

template <class Policy, class Input, class Op>
using may_find = may_search<Policy, sought::match, Op, Input>;

// any_of and none_of arrive here too.
template <class Policy, class Input, class Op>
struct implementation<names::find_if, Policy, Input, Input, Op> : may_find<Policy, Input, Op> {
  THRUST_EXT_INLINE_MEMBER Input run(Policy& policy, Input first, Input last, Op op) {
    return detail::search<sought::match>("find_if", policy, op, first, last);
  }
};

template <class Policy, class Input, class Value>
struct implementation<names::find, Policy, Input, Input, Value>
    : std::conjunction<may_compare_with<may_find, Policy, Input, Value>,
                       need<reason::overload, probe::no_user_find<void, Policy, Input, Input, const Value>>> {
  THRUST_EXT_INLINE_MEMBER Input run(Policy& policy, Input first, Input last, const Value& value) {
    return detail::search<sought::match>("find", policy, detail::equality_with<Policy, Input>(value), first,
                                         last);
  }
};

template <class Policy, class Input, class Op>
struct implementation<names::find_if_not, Policy, Input, Input, Op>
    : may_search<Policy, sought::mismatch, Op, Input> {
  THRUST_EXT_INLINE_MEMBER Input run(Policy& policy, Input first, Input last, Op op) {
    return detail::search<sought::mismatch>("find_if_not", policy, op, first, last);
  }
};

template <class Policy, class Input, class Op>
struct implementation<names::all_of, Policy, Input, Input, Op>
    : std::conjunction<may_search<Policy, sought::mismatch, Op, Input>,
                       need<reason::overload, probe::no_user_all_of<void, Policy, Input, Input, Op>>> {
  THRUST_EXT_INLINE_MEMBER bool run(Policy& policy, Input first, Input last, Op op) {
    return detail::search<sought::mismatch>("all_of", policy, op, first, last) == last;
  }
};

// is_sorted arrives here too, and so do the forms without a comparator.
template <class Policy, class Input, class Compare>
struct implementation<names::is_sorted_until, Policy, Input, Input, Compare>
    : std::conjunction<
          may_search<Policy, sought::descent, Compare, Input>,
          need<reason::overload, probe::no_user_is_sorted_until<void, Policy, Input, Input, Compare>>> {
  THRUST_EXT_INLINE_MEMBER Input run(Policy& policy, Input first, Input last, Compare compare) {
    return detail::search<sought::descent>("is_sorted_until", policy, compare, first, last);
  }
};

// From CCCL 3.4 on, the last argument may be the second range's end.
template <class Policy, class Input1, class Input2, class Op>
using may_compare_ranges = std::conjunction<
    need<reason::iterator, std::negation<std::is_same<Op, Input2>>>,
    may_search<Policy, sought::mismatch, Op, Input1, Input2>,
    need<reason::overload, probe::no_user_mismatch<void, Policy, Input1, Input1, Input2, Op>>>;

// On CUDA, stock converts the second range's elements to the first's type.
template <class Policy, class Input1>
using default_equality =
    ::cuda::std::equal_to<std::conditional_t<runs_on_cuda<Policy>, value_t<Input1>, void>>;

template <class Policy, class Input1, class Input2, class Op>
struct implementation<names::mismatch, Policy, Input1, Input1, Input2, Op>
    : may_compare_ranges<Policy, Input1, Input2, Op> {
  THRUST_EXT_INLINE_MEMBER ::cuda::std::pair<Input1, Input2> run(Policy& policy, Input1 first1, Input1 last1,
                                                                 Input2 first2, Op op = {}) {
    const Input1 found = detail::search<sought::mismatch>("mismatch", policy, op, first1, last1, first2);
    return {found, first2 + (found - first1)};
  }
};

template <class Policy, class Input1, class Input2>
struct implementation<names::mismatch, Policy, Input1, Input1, Input2>
    : also<implementation<names::mismatch, Policy, Input1, Input1, Input2, default_equality<Policy, Input1>>,
           need<reason::overload, probe::no_user_mismatch<void, Policy, Input1, Input1, Input2>>> {};

template <class Policy, class Input1, class Input2, class Op>
struct implementation<names::equal, Policy, Input1, Input1, Input2, Op>
    : std::conjunction<
          may_compare_ranges<Policy, Input1, Input2, Op>,
          need<reason::overload, probe::no_user_equal<void, Policy, Input1, Input1, Input2, Op>>> {
  THRUST_EXT_INLINE_MEMBER bool run(Policy& policy, Input1 first1, Input1 last1, Input2 first2, Op op = {}) {
    return detail::search<sought::mismatch>("equal", policy, op, first1, last1, first2) == last1;
  }
};

template <class Policy, class Input1, class Input2>
struct implementation<names::equal, Policy, Input1, Input1, Input2>
    : also<implementation<names::equal, Policy, Input1, Input1, Input2, default_equality<Policy, Input1>>,
           need<reason::overload, probe::no_user_equal<void, Policy, Input1, Input1, Input2>>> {};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
