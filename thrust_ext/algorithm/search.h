// The algorithms that are folds: searches, counts and extremes.
#pragma once

#include <cuda/std/__utility/pair.h>
#include <thrust_ext/detail/extreme_fold.h>
#include <thrust_ext/dispatch/call.h>
#include <thrust_ext/dispatch/functors/traits.h>
#include <thrust_ext/system/host/fold/fold.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/fold/fold.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Input>
using fold_operand_t = operand_t<Input, read_as::value>;

// A fold gains by how it reads memory, so it takes no input that is only computed.
template <class... Inputs>
inline constexpr reason why_unfoldable = detail::first_of(
    why_unreadable<Inputs>..., detail::unless(survey_of<Inputs>.memory.runs != 0, reason::iterator)...);

template <class Op, class... Inputs>
using predicate_traits = functor_traits<bool, Op, fold_operand_t<Inputs>...>;

// Stock cannot show a predicate the element behind a wrapped reference, such as a device_vector's.
template <class... Inputs>
constexpr passed_as unless_wrapped(passed_as what) {
  return (std::is_reference_v<decltype(*std::declval<Inputs&>())> && ...) ? what : passed_as::const_copy;
}

template <class Fold, class... In>
struct fold_call {
  static constexpr fold_shape shape = shape_of_fold<Fold, In...>;
  static constexpr size_t element_bytes = total_stored_bytes<In...>;
};

// The inputs are foldable. The job finds the fold's result.
template <class System, class Fold, class... Inputs>
auto fold_range(std::ptrdiff_t count, const Fold& fold, const Inputs&... inputs) {
  const auto operands = [=](auto use) { return use(fold, detail::operand_of<read_as::value>(inputs)...); };
  return detail::make_job<typename System::template folds<fold_call<Fold, fold_operand_t<Inputs>...>>>(
      count, typename Fold::result(), operands);
}

template <class Value>
struct equals {
  Value value;

  THRUST_EXT_NO_EXEC_CHECK
  template <class T>
  THRUST_EXT_HOST_DEVICE bool operator()(T& element) const {
    return static_cast<bool>(::cuda::std::equal_to<>{}(element, value));
  }
};

template <class Value>
inline constexpr expression of_functor<equals<Value>> = of_type<Value> + expression{0, 1};

// The same for the host's vectors, without widening each integer. No element equals a value that its type
// cannot hold.
template <class T>
struct equals_integer {
  T narrowed;
  bool is_held;

  THRUST_EXT_HOST_DEVICE bool operator()(T element) const { return (element == narrowed) & is_held; }
};

template <class T>
inline constexpr expression of_functor<equals_integer<T>>{expression::integers, 1};

template <class System, class Input, class Value>
auto equality_with(const Value& value) {
  using T = value_t<Input>;
  if constexpr (!System::is_cuda && std::is_integral_v<T> && std::is_integral_v<Value> &&
                sizeof(T) < sizeof(Value)) {
    const auto narrowed = static_cast<T>(value);
    return equals_integer<T>{narrowed, equals<Value>{value}(narrowed)};
  } else {
    return equals<Value>{value};
  }
}

template <class Value>
using if_plain_value = std::enable_if_t<is_plain_element<Value> && std::is_copy_constructible_v<Value>, int>;

template <class System, sought Sought, class... Inputs>
constexpr passed_as argument_of_search() {
  constexpr bool has_pairs = Sought == sought::descent || sizeof...(Inputs) == 2;
  if constexpr (!System::is_cuda) {
    return has_pairs ? passed_as::const_copy : detail::unless_wrapped<Inputs...>(passed_as::const_element);
  } else if constexpr (!has_pairs) {
    return stock_searches_copies ? passed_as::copy : passed_as::element;
  } else if constexpr (Sought == sought::descent ? stock_searches_copies : stock_mismatches_copies) {
    return Sought == sought::descent ? passed_as::const_copy : passed_as::copy;
  } else {
    return detail::unless_wrapped<Inputs...>(passed_as::element);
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
    using fold = search_fold<traits, Op, Sought, detail::argument_of_search<System, Sought, Inputs...>()>;
    return detail::fold_range<System>(count - (Sought == sought::descent ? 1 : 0), fold{op}, inputs...);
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

template <class System>
struct algorithm<names::count_if, System> {
  template <class Input, class Op>
  static auto rewrite(Input first, Input last, Op op) {
    if constexpr (why_unfoldable<Input> != reason::none) {
      return left<why_unfoldable<Input>>{};
    } else {
      // On CUDA, stock counts a predicate's answer of 2 twice.
      using answer = std::conditional_t<System::is_cuda, std::ptrdiff_t, bool>;
      using fold = count_fold<predicate_traits<Op, Input>, Op, answer,
                              detail::unless_wrapped<Input>(passed_as::const_element)>;
      return detail::fold_range<System>(last - first, fold{op}, first);
    }
  }
};

template <class System>
struct algorithm<names::count, System> {
  template <class Input, class Value, if_plain_value<Value> = 0>
  static auto rewrite(Input first, Input last, const Value& value) {
    return algorithm<names::count_if, System>::rewrite(first, last,
                                                       detail::equality_with<System, Input>(value));
  }
};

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
