// inclusive_scan, exclusive_scan and their transform_ forms, on TBB and OpenMP.
#pragma once

#include <cuda/std/__functional/invoke.h>
#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/system/cpp/host_scan.h>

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

template <class System, cpp::scan_kind Kind, class T, class Input, class Output, class Init, class Op>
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
                                 ? cpp::min_shared_elements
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
      constexpr bool converts_terms = Kind == cpp::scan_kind::exclusive && !System::stock_shares_scans;
      cpp::scan<call, Kind, is_exact_sum>(count, cpp::adder<T, Op, converts_terms>{op},
                                          detail::carry_from<T>(init), in, out);
      return done("blocks");
    };
    constexpr size_t least_count = mends       ? cpp::stock_min_shared_scan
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
    return detail::scan_range<System, cpp::scan_kind::inclusive, value_t<Input>>(first, last, output,
                                                                                 no_init{}, op);
  }

  template <class Input, class Output, class Init, class Op>
  static auto rewrite(Input first, Input last, Output output, Init init, Op op) {
    if constexpr (stock_scans_wrongly<System>) {
      return detail::scan_range<System, cpp::scan_kind::inclusive, Init>(first, last, output, init, op);
    } else {
      using sum = ::cuda::std::__accumulator_t<Op, value_t<Input>, Init>;
      return detail::scan_range<System, cpp::scan_kind::inclusive, sum>(first, last, output, init, op);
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
    return detail::scan_range<System, cpp::scan_kind::exclusive, Init>(first, last, output, init, op);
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
    return detail::scan_range<System, cpp::scan_kind::exclusive, Init>(
        detail::transformed<Init>(first, term), detail::transformed<Init>(last, term), output, init, op);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
