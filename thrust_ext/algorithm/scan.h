// The scans, their transform_ and _by_key forms, and reduce_by_key, on TBB and OpenMP.
#pragma once

#include <cuda/std/__functional/invoke.h>
#include <thrust_ext/algorithm/block_calls.h>
#include <thrust_ext/system/host/scan/by_key.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Stock's parallel OpenMP scans are wrong if the team is short, so there every scan is ours, with any
// iterator. That also mends the algorithms that stock builds on them.
template <class System>
inline constexpr bool stock_scans_wrongly = System::executor::stock_scans_in_a_team;

template <class System, host::scan_kind Kind, class T, class Input, class Output, class Init, class Op>
auto scan_range(Input first, Input last, Output output, const Init& init, const Op& op) {
  using call = block_call<System, sums_with_program_code<T, Op, Input, Output>, T, Op, Input, Output>;
  using primitive = host::scans<call, T, Kind, detail::regroups<T, Op, value_t<Input>>()>;
  constexpr reason why = stock_scans_wrongly<System>
                             ? reason::none
                             : detail::first_of(why_not_block_inputs<Input>, why_not_block_outputs<Output>);
  const auto operands = [=](auto use) {
    return use(op, init, detail::operand_of(first), detail::operand_of(output));
  };
  return detail::make_job<primitive, why>(last - first, detail::count_from(last - first), operands)
      .returning(offset_from{output});
}

// Its rewrites serve both an algorithm and its transform_ form.
template <class System>
struct inclusive_scans {
  template <class Input, class Output, class Op = stock_operators::plus<>>
  static auto rewrite(Input first, Input last, Output output, Op op = {}) {
    return detail::scan_range<System, host::scan_kind::inclusive, value_t<Input>>(first, last, output,
                                                                                  host::no_init{}, op);
  }

  template <class Input, class Output, class Init, class Op>
  static auto rewrite(Input first, Input last, Output output, Init init, Op op) {
    if constexpr (stock_scans_wrongly<System>) {
      return detail::scan_range<System, host::scan_kind::inclusive, Init>(first, last, output, init, op);
    } else {
      using sum = ::cuda::std::__accumulator_t<Op, value_t<Input>, Init>;
      return detail::scan_range<System, host::scan_kind::inclusive, sum>(first, last, output, init, op);
    }
  }
};

template <class System>
struct algorithm<names::inclusive_scan, System, if_host_threads<System>> : inclusive_scans<System> {
  template <class... Arguments>
  static std::bool_constant<stock_scans_wrongly<System>> mends(const Arguments&...);
};

template <class System>
struct algorithm<names::exclusive_scan, System, if_host_threads<System>> {
  template <class... Arguments>
  static std::bool_constant<stock_scans_wrongly<System>> mends(const Arguments&...);

  template <class Input, class Output, class Init = value_t<Input>, class Op = stock_operators::plus<>>
  static auto rewrite(Input first, Input last, Output output, Init init = {}, Op op = {}) {
    return detail::scan_range<System, host::scan_kind::exclusive, Init>(first, last, output, init, op);
  }
};

template <class System>
struct algorithm<names::transform_inclusive_scan, System, if_host_threads<System>> {
  template <class Input, class Output, class Term, class... InitAndOp>
  static auto rewrite(Input first, Input last, Output output, Term term, InitAndOp... rest) {
    using T = plain_t<call_result_t<Term, value_t<Input>>>;
    return inclusive_scans<System>::rewrite(detail::transformed<T>(first, term),
                                            detail::transformed<T>(last, term), output, rest...);
  }
};

template <class System>
struct algorithm<names::transform_exclusive_scan, System, if_host_threads<System>> {
  template <class Input, class Output, class Term, class Init, class Op>
  static auto rewrite(Input first, Input last, Output output, Term term, Init init, Op op) {
    return detail::scan_range<System, host::scan_kind::exclusive, Init>(
        detail::transformed<Init>(first, term), detail::transformed<Init>(last, term), output, init, op);
  }
};

template <class Keys, class Equal>
auto ends_of_groups(const Keys& keys, const Equal& equal, size_t count) {
  return host::marks_lasts<Equal, operand_t<Keys, read_as::value>>{
      equal, detail::operand_of<read_as::value>(keys), count};
}

template <class T, class Op, class Input, bool ConvertsTerms>
using group_adder =
    host::adder<T, Op, ConvertsTerms,
                std::is_integral_v<T> && !std::is_same_v<T, bool> && std::is_integral_v<value_t<Input>> &&
                    of_functor<Op>.kind == operation::plus && operates_on<Op, T>>;

template <class System, host::scan_kind Kind, class T, class Keys, class Input, class Output, class Init,
          class Equal, class Op>
auto scan_groups(Keys keys, Keys keys_last, Input input, Output output, const Init& init, const Equal& equal,
                 const Op& op) {
  constexpr bool has_program_code =
      applies_program_code<Equal, Keys> || sums_with_program_code<T, Op, Input, Output>;
  using call = block_call<System, has_program_code, T, all_functors<Equal, Op>, Keys, Input, Output>;
  using primitive = host::scans_by_key<call, Kind>;
  constexpr reason why =
      detail::first_of(why_not_block_inputs<Keys, Input>, why_not_block_outputs<Output>,
                       detail::unless(detail::regroups<T, Op, value_t<Input>>(), reason::rounding));
  const auto operands = [=](auto use) {
    return use(detail::ends_of_groups(keys, equal, use.count),
               group_adder<T, Op, Input, Kind == host::scan_kind::exclusive>{op}, init,
               detail::operand_of(keys), detail::operand_of(input), detail::operand_of(output));
  };
  return detail::make_job<primitive, why>(keys_last - keys, detail::count_from(keys_last - keys), operands)
      .returning(offset_from{output});
}

template <class System>
struct algorithm<names::inclusive_scan_by_key, System, if_host_threads<System>> {
  template <class Keys, class Input, class Output, class Equal = stock_operators::equal_to<>,
            class Op = stock_operators::plus<>>
  static auto rewrite(Keys keys, Keys keys_last, Input input, Output output, Equal equal = {}, Op op = {}) {
    return detail::scan_groups<System, host::scan_kind::inclusive, value_t<Input>>(
        keys, keys_last, input, output, host::no_init{}, equal, op);
  }
};

template <class System>
struct algorithm<names::exclusive_scan_by_key, System, if_host_threads<System>> {
  template <class Keys, class Input, class Output, class Init = value_t<Input>,
            class Equal = stock_operators::equal_to<>, class Op = stock_operators::plus<>>
  static auto rewrite(Keys keys, Keys keys_last, Input input, Output output, Init init = {}, Equal equal = {},
                      Op op = {}) {
    return detail::scan_groups<System, host::scan_kind::exclusive, Init>(keys, keys_last, input, output, init,
                                                                         equal, op);
  }
};

// Without an operator, stock adds in the output's type if that has one.
template <class Input, class Output>
using added_t = std::conditional_t<std::is_void_v<value_t<Output>> || std::is_empty_v<value_t<Output>>,
                                   value_t<Input>, value_t<Output>>;

template <class System>
struct algorithm<names::reduce_by_key, System, if_host_threads<System>> {
  template <class Keys, class Input, class KeysOutput, class Output,
            class Equal = stock_operators::equal_to<value_t<Keys>>,
            class Op = stock_operators::plus<added_t<Input, Output>>>
  static auto rewrite(Keys keys, Keys keys_last, Input input, KeysOutput keys_output, Output output,
                      Equal equal = {}, Op op = {}) {
    using T = value_t<Input>;
    using call = block_call<System, applies_program_code<Op, Input>, T, all_functors<Equal, Op>, Keys, Input,
                            KeysOutput, Output>;
    constexpr bool is_exact_sum = detail::regroups<T, Op, T>();
    constexpr bool regroups = host::stock_sums_groups_in_order<System> && call::has_program_code
                                  ? is_exact_sum
                                  : regroups_shared_sum<typename System::executor, T, Op, T>;
    constexpr reason why =
        detail::first_of(why_not_block_inputs<Keys, Input>, why_not_block_outputs<KeysOutput, Output>);
    const auto operands = [=](auto use) {
      return use(detail::ends_of_groups(keys, equal, use.count), group_adder<T, Op, Input, true>{op},
                 detail::operand_of(keys), detail::operand_of(input), detail::operand_of(keys_output),
                 detail::operand_of(output));
    };
    return detail::make_job<host::reductions_by_key<call, regroups, is_exact_sum>, why>(keys_last - keys,
                                                                                        size_t{0}, operands)
        .returning(detail::offsets_from(keys_output, output));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
