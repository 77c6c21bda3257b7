// What the algorithms on the host's blocks share: which ranges they take, and what their types say.
#pragma once

#include <thrust_ext/dispatch/call.h>
#include <thrust_ext/dispatch/functors/traits.h>
#include <thrust_ext/system/host/blocks.h>
#include <thrust_ext/system/host/sort/table.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Thrust's temporary arrays need exceptions, and we use them where stock does not.
#ifdef __cpp_exceptions
template <class System>
inline constexpr bool has_blocks = System::uses_workers && !std::is_same_v<System, stock_system>;
#else
template <class System>
inline constexpr bool has_blocks = false;
#endif

template <class System>
using if_host_threads = std::enable_if_t<has_blocks<System>>;

// Whether the elements of an output all lie apart, so that threads may write them at once.
template <class Iterator, class... Parts>
constexpr bool has_separate_elements(type_list<Parts...> /*parts*/) {
  constexpr nesting kind = nesting_of<Iterator>;
  if constexpr (kind == nesting::none) {
    return is_plain_range<Iterator>;
  } else {
    return kind != nesting::transform && kind != nesting::permutation &&
           (detail::has_separate_elements<Parts>(typename anatomy<Parts>::parts{}) && ...);
  }
}

// These algorithms assign elements one by one, so a contiguous range may hold any type.
template <class... Inputs>
inline constexpr reason why_not_block_inputs =
    detail::first_of((is_array<Inputs> ? reason::none : why_unreadable<Inputs>)...);

template <class... Outputs>
inline constexpr reason why_not_block_outputs = detail::unless(
    ((is_array<Outputs> || detail::has_separate_elements<Outputs>(typename anatomy<Outputs>::parts{})) &&
     ...),
    reason::iterator);

// What the types say of a call on blocks. T is what it computes for each element.
template <class System, bool HasProgramCode, class T, class Op, class First, class... Others>
struct block_call {
  using system = System;
  using executor = typename System::executor;
  static constexpr bool has_program_code = HasProgramCode;
  static constexpr functor_shape functor =
      functor_traits<T, Op, operand_t<First>, operand_t<Others>...>::shape;
  static constexpr size_t element_bytes = total_stored_bytes<operand_t<First>, operand_t<Others>...>;
};

// Stands for the functors of a call that has two.
template <class... Ops>
struct all_functors {};

template <class... Ops>
inline constexpr expression of_functor<all_functors<Ops...>> = (of_functor<Ops> + ...);

// Finishes a job that has written as many elements to each of two outputs.
template <class First, class Second>
auto offsets_from(First first, Second second) {
  return [=](auto count) {
    return ::cuda::std::make_pair(offset_from{first}(count), offset_from{second}(count));
  };
}

template <class T>
inline constexpr bool is_exact = std::is_integral_v<T> || std::is_enum_v<T>;
template <class... Ts>
inline constexpr bool is_exact<::cuda::std::tuple<Ts...>> = (is_exact<Ts> && ...);
template <class First, class Second>
inline constexpr bool is_exact<::cuda::std::pair<First, Second>> = is_exact<First> && is_exact<Second>;

// Whether a sum of type T has the same bits however its terms are grouped, if its operator is associative. A
// struct might hold floats.
template <class T, class Op, class Term>
constexpr bool regroups() {
  constexpr expression op = of_functor<Op>;
  if constexpr (!is_exact<T> || op.has(expression::floats)) {
    return false;
  } else if constexpr (!std::is_same_v<T, Term>) {
    return op.kind == operation::plus && std::is_integral_v<Term> && std::is_integral_v<T> &&
           !std::is_same_v<T, bool>;
  } else if constexpr (op.has(expression::unknown)) {
    return is_callable<void, Op, T&, T&>;
  } else {
    return detail::is_commutative(op.kind);
  }
}

// Stock's OpenMP threads group the terms alike on every run. An operator of the program's may rely on that.
template <class Executor, class T, class Op, class Term>
inline constexpr bool regroups_shared_sum =
    detail::regroups<T, Op, Term>() &&
    !(Executor::stock_sums_in_order && of_functor<Op>.has(expression::unknown));

// The iterator that stock makes of a range and the functor of a `transform_` algorithm.
template <class T, class Input, class Op>
auto transformed(Input first, Op op) {
  return thrust::transform_iterator<Op, Input, T, thrust::use_default>(first, op);
}

using host::no_values;

// The range must not be empty.
template <class Keys, class Values>
auto table_of(const Keys& keys, [[maybe_unused]] const Values& values) {
  if constexpr (std::is_same_v<Values, no_values>) {
    return host::table{detail::operand_of(keys), values};
  } else {
    return host::table{detail::operand_of(keys), detail::operand_of(values)};
  }
}

// Stands in for the values where only their type matters. A call without values has none to object to.
template <class Values>
using values_or_bytes = std::conditional_t<std::is_same_v<Values, no_values>, byte*, Values>;

template <class Keys>
using less_keys = stock_operators::less<value_t<Keys>>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
