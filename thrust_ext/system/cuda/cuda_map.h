// The map on CUDA: when tiles beat stock's kernels.
#pragma once

#include <thrust_ext/detail/mapper.h>
#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cuda/gather_kernel.h>
#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/map_gains.h>
#include <thrust_ext/system/cuda/map_kernel.h>
#include <thrust_ext/system/cuda/result.h>
#include <thrust_ext/system/cuda/swap_kernel.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {
namespace cuda {

template <class Enable, class Op, class Out, class... In>
struct plan_choice {
  using type = map_plan<Out, In...>;
};
template <class Op, class T, class In>
struct plan_choice<std::enable_if_t<is_indirect<In>>, Op, T*, In> {
  using type = gather_plan<T*, In>;
};
template <class Op, class Out, class Left, class Right>
struct plan_choice<std::enable_if_t<std::is_base_of_v<works_in_place, Op> && stored_bytes<Left> >= 4>, Op,
                   Out, Left, Right> {
  using type = swap_plan<Out, Left, Right>;
};

template <class... In>
bool are_in_device_memory(const In&... in) {
  bool all = true;
  (detail::for_each_run(in, [&](auto each) { all = all && cuda::is_in_device_memory(each.first); }), ...);
  return all;
}

}  // namespace cuda

template <class Traits, class Out, class... In>
struct mapper<cuda::system, Traits, Out, In...> {
  static constexpr cuda::gain gain = cuda::gain_of<Traits, Out, In...>;
  // Stock gives a functor of the index shorter blocks, which suit it better if it diverges or reads much.
  static constexpr bool is_unknown_of_index =
      !Traits::is_known && !Traits::has_stored_input && !is_selection<Out>;
  static constexpr bool suits_functor =
      !cuda::stock_is_wide<Traits, Out, In...>() && !is_unknown_of_index && Traits::may_test_ahead;
  static constexpr bool suits_elements = gain != cuda::gain::never;
  static constexpr bool takes_every_size = false;
  // Tiles fetch elements that such a functor may never read. That is cheap in the device's own memory alone.
  static constexpr bool may_fetch_in_vain =
      !Traits::is_known && (std::is_same_v<Out, no_output> || (is_nested<In> || ...));

  // Partly overlapping ranges get no special care: they race on stock too.
  template <class Policy, class Op>
  static bool try_map(const char* algorithm, Policy& policy, const Out& out, size_t count, Op& op,
                      const In&... in) {
    constexpr cuda::map_tuning tuning = cuda::tile_tuning<Out, In...>;
    const size_t rounds =
        cuda::tile_rounds(tuning, count / (cuda::resident_threads() * tuning.round_elements));
    if (rounds == 0 ||
        (gain == cuda::gain::late && count < cuda::min_late_lane_elements * cuda::resident_threads())) {
      return false;
    }
    if ((is_nested<Out> && !detail::may_buffer<Op>(out, count, in...)) ||
        (may_fetch_in_vain && !cuda::are_in_device_memory(in...))) {
      detail::blame(reason::iterator);
      return false;
    }
    const typename cuda::plan_choice<void, Op, Out, In...>::type plan(out, count, rounds, in...);
    if (!plan.is_wide()) {
      detail::blame(reason::element);
      return false;
    }
    detail::trace(algorithm, cuda::system::name, count * traced_bytes<Out, In...>, "wide");
    cuda::launch(plan, cuda::stream_of(policy), op);
    cuda::finish(policy);
    if constexpr (std::is_base_of_v<has_buffer_on_stock, Op>) {
      cuda::wait_as_stocks_buffer_does(policy);
    }
    return true;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
