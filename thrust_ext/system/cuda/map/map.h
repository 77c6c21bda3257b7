// The map on CUDA: what only the run can show, and the launch.
#pragma once

#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/map/kernel.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class... In>
bool are_in_device_memory(const In&... in) {
  bool all = true;
  (detail::for_each_run(in, [&](auto each) { all = all && cuda::is_in_device_memory(each.first); }), ...);
  return all;
}

inline bool has_wide_bus() {
  int bits = 0;
  cuda::check(cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, current_device()),
              "thrust_ext: failed to query the device");
  return bits > max_short_tile_bus_bits;
}

template <class Call>
using map_kernel =
    std::conditional_t<Call::shape.out_bytes == 0, for_each_kernel,
                       std::conditional_t<Call::shape.is_generator, generate_kernel, transform_kernel>>;

// Arrays that overlap in part get no special care: they race on stock too.
template <class Call, class Policy, class Out, class Op, class... In>
outcome map_on(system /*system*/, Policy& policy, const Out& out, size_t count, Op op, const In&... in) {
  constexpr map_shape map = Call::shape;
  constexpr map_tuning tuning = tile_tuning<Out, In...>;
  const size_t waves = count / (resident_threads() * tuning.round_elements);
  // A map that may store little needs more loads under way on any card.
  constexpr bool may_only_read = map.out_bytes == 0;
  const size_t rounds = cuda::suits_long_tiles(tuning, waves) && (may_only_read || cuda::has_wide_bus())
                            ? tuning.rounds
                            : cuda::short_tile_rounds(tuning, waves);
  if (rounds == 0 || count < Call::gain.least_count * resident_threads()) {
    return declined(reason::size);
  }
  // Tiles fetch elements that such a functor may never read. That is cheap in the device's own memory alone.
  if (!map.functor.is_known && (map.out_bytes == 0 || map.has_nested_input) &&
      !cuda::are_in_device_memory(in...)) {
    return declined(reason::memory);
  }
  const auto plan = map_plan<Out, In...>(out, count, rounds, in...);
  if (!plan.is_wide()) {
    return declined(reason::element);
  }
  cuda::launch<map_kernel<Call>>(plan, cuda::stream_of(policy), op);
  cuda::finish(policy);
  return done("wide");
}

}  // namespace detail::cuda

namespace detail {
using cuda::map_on;
}  // namespace detail
THRUST_EXT_NAMESPACE_END
