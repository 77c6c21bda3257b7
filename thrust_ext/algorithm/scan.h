// The scans, their transform_ and _by_key forms, and reduce_by_key, on TBB and OpenMP.
#pragma once

#include <cuda/std/__functional/invoke.h>
#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/system/host/scan/by_key.h>
#include <thrust_ext/system/host/scan/scan.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Stock's parallel OpenMP scans are wrong if the team is short, so there every scan is ours, with any
// iterator. That also mends the algorithms that stock builds on them.
template <class System>
inline constexpr bool stock_scans_wrongly = System::executor::stock_scans_in_a_team;

struct no_init {};

template <class T, class Init>
std::optional<T> carry_from([[maybe_unused]] const Init& init) {
  if constexpr (std::is_same_v<Init, no_init>) {
    return std::nullopt;
  } else {
    return detail::converted<T>(init);
  }
}

template <class System, host::scan_kind Kind, class T, class Input, class Output, class Init, class Op>
auto scan_range([[maybe_unused]] Input first, [[maybe_unused]] Input last, [[maybe_unused]] Output output,
                [[maybe_unused]] const Init& init, [[maybe_unused]] const Op& op) {
  constexpr bool mends = stock_scans_wrongly<System>;
  constexpr bool has_program_code = sums_with_program_code<T, Op, Input, Output>;
  // Stock's OpenMP threads cut a range alike on every run. The program's code may rely on that.
  constexpr bool is_exact_sum = detail::regroups<T, Op, value_t<Input>>() && !(mends && has_program_code);
  // Stock's sums vary from run to run on TBB, so there all are ours, and have one order.
  constexpr bool takes_all = mends || (System::stock_shares_scans && !is_exact_sum);
  // TBB's scan stays in order until a worker has come to help, which in a short range none may do.
  constexpr size_t ordered = System::stock_shares_scans && has_program_code
                                 ? host::min_shared_elements
                                 : detail::ordered_below(has_program_code, false);
  constexpr reason why = detail::first_of(why_not_block_inputs<Input>, why_not_block_outputs<Output>,
                                          detail::unless(is_exact_sum || takes_all, reason::rounding));
  using call = block_call<System, System::stock_shares_scans, ordered, true, T, Op, Input, Output>;
  if constexpr (why != reason::none && !mends) {
    return left<why>{};
  } else if constexpr (call::gain.why != reason::none && !takes_all) {
    return left<call::gain.why>{};
  } else {
    const auto run = [=](auto& /*policy*/, size_t count, size_t& /*found*/) {
      const auto in = detail::operand_of(first);
      const auto out = detail::operand_of(output);
      using executor = typename System::executor;
      if constexpr (mends) {
        if (executor::stock_scan_blocks() == 1) {
          return declined(reason::threads);
        }
      } else if (detail::overlap_out_of_step(out, in, count)) {
        return declined(reason::overlap);
      } else if (takes_all && executor::threads() == 1 && !detail::is_pure()) {
        return declined(reason::threads);  // Stock's sums do not vary there.
      }
      constexpr bool converts_terms = Kind == host::scan_kind::exclusive && !System::stock_shares_scans;
      host::scan<call, Kind, is_exact_sum>(count, host::adder<T, Op, converts_terms>{op},
                                           detail::carry_from<T>(init), in, out);
      return done("blocks");
    };
    constexpr size_t least_count = mends       ? host::stock_min_shared_scan
                                   : takes_all ? 1
                                               : call::gain.least_count;
    return detail::block_job<call, least_count, mends>(last - first, detail::count_from(last - first), run)
        .returning(offset_from{output});
  }
}

// Its rewrites serve both an algorithm and its transform_ form.
template <class System>
struct inclusive_scans {
  template <class Input, class Output, class Op = stock_operators::plus<>>
  static auto rewrite(Input first, Input last, Output output, Op op = {}) {
    return detail::scan_range<System, host::scan_kind::inclusive, value_t<Input>>(first, last, output,
                                                                                  no_init{}, op);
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
  return host::marks_lasts<Equal, operand_t<Keys, handed::value>>{
      equal, detail::operand_of<handed::value>(keys), count};
}

template <class T, class Op, class Input, bool ConvertsTerms>
using group_adder =
    host::adder<T, Op, ConvertsTerms,
                std::is_integral_v<T> && !std::is_same_v<T, bool> && std::is_integral_v<value_t<Input>> &&
                    of_functor<Op>.kind == operation::plus && operates_on<Op, T>>;

// Stock runs these on one thread on every system.
template <class System, host::scan_kind Kind, class T, class Keys, class Input, class Output, class Init,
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
      if (!is_exact_sum && host::has_long_groups(marker, count)) {
        return declined(reason::rounding);
      }
      host::scan_by_key<call, Kind, is_exact_sum>(
          count, marker, group_adder<T, Op, Input, Kind == host::scan_kind::exclusive>{op},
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
    return detail::scan_groups<System, host::scan_kind::inclusive, value_t<Input>>(
        keys, keys_last, input, output, no_init{}, equal, op);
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
          if (!may_regroup && host::covers_a_stock_block<executor>(marker, count)) {
            return declined(reason::rounding);
          }
        }
        groups = host::reduce_by_key<call, is_exact_sum>(
            count, marker, group_adder<T, Op, Input, true>{op}, detail::operand_of(keys),
            detail::operand_of(input), detail::operand_of(keys_output), detail::operand_of(output));
        return done("blocks");
      };
      constexpr size_t least_count =
          executor::stock_compacts_by_scans ? call::gain.least_count : host::stock_min_shared_runs;
      return detail::block_job<call, least_count>(keys_last - keys, size_t{0}, run)
          .returning(detail::offsets_from(keys_output, output));
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
