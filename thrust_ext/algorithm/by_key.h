// inclusive_scan_by_key, exclusive_scan_by_key and reduce_by_key, on TBB and OpenMP.
#pragma once

#include <thrust_ext/algorithm/scans.h>
#include <thrust_ext/system/cpp/host_by_key.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Keys, class Equal>
auto ends_of_groups(const Keys& keys, const Equal& equal, size_t count) {
  return cpp::marks_lasts<Equal, operand_t<Keys, handed::value>>{
      equal, detail::operand_of<handed::value>(keys), count};
}

template <class T, class Op, class Input, bool ConvertsTerms>
using group_adder =
    cpp::adder<T, Op, ConvertsTerms,
               std::is_integral_v<T> && !std::is_same_v<T, bool> && std::is_integral_v<value_t<Input>> &&
                   of_functor<Op>.kind == operation::plus && operates_on<Op, T>>;

// Stock runs these on one thread on every system.
template <class System, cpp::scan_kind Kind, class T, class Keys, class Input, class Output, class Init,
          class Equal, class Op>
auto scan_groups([[maybe_unused]] Keys keys, [[maybe_unused]] Keys keys_last, [[maybe_unused]] Input input,
                 [[maybe_unused]] Output output, [[maybe_unused]] const Init& init,
                 [[maybe_unused]] const Equal& equal, [[maybe_unused]] const Op& op) {
  constexpr bool has_program_code =
      applies_program_code<Equal, Keys> || sums_with_program_code<T, Op, Input, Output>;
  using call = block_call<System, false, detail::ordered_below(has_program_code, false), true, T,
                          all_functors<Equal, Op>, Keys, Input, Output>;
  constexpr reason why =
      detail::first_of(why_not_block_inputs<Keys, Input>, why_not_block_outputs<Output>, call::gain.why);
  if constexpr (why != reason::none) {
    return left<why>{};
  } else {
    const auto run = [=](auto& /*policy*/, size_t count, size_t& /*found*/) {
      const auto in = detail::operand_of(input);
      const auto out = detail::operand_of(output);
      if (detail::overlap_out_of_step(out, in, count) ||
          detail::overlap_out_of_step(out, detail::operand_of(keys), count)) {
        return declined(reason::overlap);
      }
      constexpr bool is_exact_sum = detail::regroups<T, Op, value_t<Input>>();
      const auto marker = detail::ends_of_groups(keys, equal, count);
      if (!is_exact_sum && cpp::has_long_groups(marker, count)) {
        return declined(reason::rounding);
      }
      cpp::scan_by_key<call, Kind, is_exact_sum>(
          count, marker, group_adder<T, Op, Input, Kind == cpp::scan_kind::exclusive>{op},
          detail::carry_from<T>(init), in, out);
      return done("blocks");
    };
    return detail::block_job<call>(keys_last - keys, detail::count_from(keys_last - keys), run)
        .returning(offset_from{output});
  }
}

template <class System>
struct algorithm<names::inclusive_scan_by_key, System, if_host_threads<System>> {
  template <class Keys, class Input, class Output, class Equal = stock_operators::equal_to<>,
            class Op = stock_operators::plus<>>
  static auto rewrite(Keys keys, Keys keys_last, Input input, Output output, Equal equal = {}, Op op = {}) {
    return detail::scan_groups<System, cpp::scan_kind::inclusive, value_t<Input>>(
        keys, keys_last, input, output, no_init{}, equal, op);
  }
};

template <class System>
struct algorithm<names::exclusive_scan_by_key, System, if_host_threads<System>> {
  template <class Keys, class Input, class Output, class Init = value_t<Input>,
            class Equal = stock_operators::equal_to<>, class Op = stock_operators::plus<>>
  static auto rewrite(Keys keys, Keys keys_last, Input input, Output output, Init init = {}, Equal equal = {},
                      Op op = {}) {
    return detail::scan_groups<System, cpp::scan_kind::exclusive, Init>(keys, keys_last, input, output, init,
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
  static auto rewrite([[maybe_unused]] Keys keys, [[maybe_unused]] Keys keys_last,
                      [[maybe_unused]] Input input, [[maybe_unused]] KeysOutput keys_output,
                      [[maybe_unused]] Output output, [[maybe_unused]] Equal equal = {},
                      [[maybe_unused]] Op op = {}) {
    using T = value_t<Input>;
    using executor = typename System::executor;
    // On OpenMP, stock compares the keys in parallel, and leaves the sums to a scan.
    constexpr size_t ordered = detail::ordered_below(
        applies_program_code<Op, Input>, !executor::stock_compacts_by_scans || System::stock_shares_scans);
    using call =
        block_call<System, true, ordered, false, T, all_functors<Equal, Op>, Keys, Input, KeysOutput, Output>;
    constexpr bool is_exact_sum =
        ordered != 0 ? detail::regroups<T, Op, T>() : regroups_shared_sum<executor, T, Op, T>;
    // On TBB, stock sums some groups backwards, and is about as fast as we would be in that order.
    constexpr reason why = detail::first_of(
        why_not_block_inputs<Keys, Input>, why_not_block_outputs<KeysOutput, Output>,
        detail::unless(is_exact_sum || executor::stock_sums_in_order, reason::rounding), call::gain.why);
    if constexpr (why != reason::none) {
      return left<why>{};
    } else {
      const auto run = [=](auto& /*policy*/, size_t count, size_t& groups) {
        // Each output may overwrite its own input, but not the other.
        if (detail::overlap(detail::operand_of(output), 1, detail::operand_of(keys), count) ||
            detail::overlap(detail::operand_of(keys_output), 1, detail::operand_of(input), count)) {
          return declined(reason::overlap);
        }
        const auto marker = detail::ends_of_groups(keys, equal, count);
        if constexpr (!is_exact_sum && System::stock_shares_scans) {
          const bool may_regroup = detail::regroups<T, Op, T>() && detail::is_pure();
          if (!may_regroup && cpp::covers_a_stock_block<executor>(marker, count)) {
            return declined(reason::rounding);
          }
        }
        groups = cpp::reduce_by_key<call, is_exact_sum>(
            count, marker, group_adder<T, Op, Input, true>{op}, detail::operand_of(keys),
            detail::operand_of(input), detail::operand_of(keys_output), detail::operand_of(output));
        return done("blocks");
      };
      constexpr size_t least_count =
          executor::stock_compacts_by_scans ? call::gain.least_count : cpp::stock_min_shared_runs;
      return detail::block_job<call, least_count>(keys_last - keys, size_t{0}, run)
          .returning(detail::offsets_from(keys_output, output));
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
