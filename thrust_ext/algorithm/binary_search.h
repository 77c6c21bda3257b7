// lower_bound, upper_bound and binary_search of many values, on TBB and OpenMP.
#pragma once

#include <thrust_ext/algorithm/blocks.h>
#include <thrust_ext/system/host/fold/bounds.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System, host::bound_kind Kind>
struct bounds {
  template <class Sorted, class Values, class Output, class Less = stock_operators::less<>>
  static auto rewrite([[maybe_unused]] Sorted first, [[maybe_unused]] Sorted last,
                      [[maybe_unused]] Values values, [[maybe_unused]] Values values_last,
                      [[maybe_unused]] Output output, [[maybe_unused]] Less less = {}) {
    using call = block_call<System, true, 0, false, bool, Less, Sorted, Values, Output>;
    // Each step of a search reads its value anew, which must not call a functor again.
    constexpr bool is_quick_to_read =
        is_array<Values> || !survey_of<Values>.computed.has(expression::unknown);
    constexpr reason why =
        detail::first_of(why_not_block_inputs<Sorted, Values>, why_not_block_outputs<Output>,
                         detail::unless(is_quick_to_read, reason::functor), call::gain.why);
    if constexpr (why != reason::none) {
      return left<why>{};
    } else {
      const auto run = [=](auto& /*policy*/, size_t count, size_t& /*found*/) {
        if (first == last) {
          return declined(reason::size);
        }
        Less own = less;
        const auto shared = host::for_threads<typename call::executor, call::functor.is_known>(own);
        const host::bound_finder<Kind, operand_t<Sorted>, plain_t<decltype(shared)>> finder{
            detail::operand_of(first), detail::count_from(last - first), shared};
        const auto work = [finder, in = detail::operand_of(values), out = detail::operand_of(output)](
                              size_t begin, size_t end) {
          host::find_bounds(finder, detail::advanced(in, begin), detail::advanced(out, begin), end - begin);
        };
        call::executor::split(count, call::functor.is_cheap ? 4 * host::search_lanes : 1, work,
                              call::functor.is_known && count >= host::min_shared_elements
                                  ? host::placement::free
                                  : host::placement::as_stock);
        return done("blocks");
      };
      return detail::block_job<call>(values_last - values, detail::count_from(values_last - values), run)
          .returning(offset_from{output});
    }
  }
};

template <class System>
struct algorithm<names::lower_bound, System, if_host_threads<System>>
    : bounds<System, host::bound_kind::lower> {};

template <class System>
struct algorithm<names::upper_bound, System, if_host_threads<System>>
    : bounds<System, host::bound_kind::upper> {};

template <class System>
struct algorithm<names::binary_search, System, if_host_threads<System>>
    : bounds<System, host::bound_kind::presence> {};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
