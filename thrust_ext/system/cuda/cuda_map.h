// The map on CUDA: when tiles beat stock's kernels.
#pragma once

#include <thrust_ext/detail/mapper.h>
#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/map_kernel.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Traits, class T, class... In>
struct mapper<cuda::system, Traits, T, In...> {
  static constexpr bool stock_is_wide = (stock_widens_proclaimed_functors && Traits::proclaims_copyable) ||
                                        (stock_widens_generators && Traits::is_generator);
  // Stock gives a functor of the index shorter blocks, which suit it better if it diverges or reads much.
  static constexpr bool is_unknown_of_index = !Traits::is_known && !Traits::has_stored_input;
  static constexpr bool suits_functor = !stock_is_wide && !is_unknown_of_index;
  static constexpr bool suits_elements = cuda::gains_from_tiles(sizeof(T), total_stored_bytes<In...>);
  static constexpr bool takes_every_size = false;

  // Partly overlapping ranges get no special care: they race on stock too.
  template <class Policy, class Op>
  static bool try_map(const char* algorithm, Policy& policy, T* out, size_t count, Op& op, const In&... in) {
    constexpr cuda::map_tuning shape = cuda::tile_shape<T, In...>;
    const size_t rounds = cuda::tile_rounds(shape, count / (cuda::resident_threads() * shape.round_elements));
    if (rounds == 0) {
      return false;
    }
    const cuda::map_plan<T, In...> plan(out, count, rounds, in...);
    if (!plan.is_wide()) {
      detail::blame(reason::element);
      return false;
    }
    detail::trace(algorithm, cuda::system::name, count * sizeof(T), "wide");
    cuda::launch(plan, cuda::stream_of(policy), op);
    cuda::finish(policy);
    return true;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
