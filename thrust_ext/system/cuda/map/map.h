// The map on CUDA: what only the run can show, and the launch.
#pragma once

#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/map/kernel.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

// Longer tiles keep more bytes under way, which a memory bus wider than this needs, such as an H200's. On an
// H100 they only spread out the accesses, which costs a tenth.
inline constexpr int max_short_tile_bus_bits = 5120;

// `waves` is how many rounds of work there are for each resident lane. The longest tiles need several waves
// of their own, or the last wave of a heavy functor would leave most of the GPU idle.
constexpr bool suits_long_tiles(map_tuning tuning, size_t waves) {
  constexpr size_t min_long_tile_waves = 8;
  return waves >= min_long_tile_waves * tuning.rounds;
}

constexpr size_t short_tile_rounds(map_tuning tuning, size_t waves) {
  return smaller(waves, ceil_div(tuning.rounds, 2));
}

// Stock moves one element to a lane, which is too little for the memory if the elements are this small.
THRUST_EXT_HOST_DEVICE constexpr bool are_too_narrow_for_stock(size_t output_bytes, size_t input_bytes) {
  if (input_bytes == 0) {
    return output_bytes <= 2;
  }
  return input_bytes + output_bytes <= 3 || (input_bytes % 2 != 0 && input_bytes <= 3 && output_bytes <= 4);
}

// Stock stores a struct in parts as large as its alignment, and each such store of a warp writes a little of
// many sectors. With fewer parts than this, stock is about as fast as a copy.
inline constexpr size_t min_struct_stores = 6;
inline constexpr size_t min_struct_bytes = 24;

// The first cache must hold the tiles of all resident warps.
inline constexpr size_t max_nested_element_bytes = 8;
inline constexpr size_t max_unknown_zip_bytes = 6;
// With fewer structs than this for each thread, the range may fit the cache. Tiles then lose if another
// kernel shares the card.
inline constexpr size_t min_thread_structs = 16;

// A map that is not `is_early` is taken only on long ranges. On shorter ones stock, which gives a thread two
// elements, shares out a heavy functor more evenly, and reads cached elements as fast as tiles do.
constexpr verdict take_if(bool gains, bool is_early) {
  constexpr size_t late_count = 64;
  return gains ? take(is_early ? 1 : late_count) : leave(reason::as_fast);
}

// Whether stock has a wide path of its own for the map.
constexpr bool stock_is_wide(const map_shape& map) {
  const bool is_widened = (stock_widens_proclaimed_functors && map.functor.proclaims_copyable) ||
                          (stock_widens_generators && map.is_generator);
  const bool is_copied_in_bulk = stock_fetches_in_bulk && map.functor.proclaims_copyable &&
                                 map.in.bytes != 0 && map.reads_only_memory && !map.has_nested_input &&
                                 map.out_bytes <= 4;
  return is_widened || is_copied_in_bulk;
}

// The least count is for each thread that the GPU runs at once.
constexpr verdict choose_map(const map_shape& map) {
  const footprint in = map.in;
  const bool is_known = map.functor.is_known;
  const bool is_known_zip = is_known && in.runs > map.inputs;
  if (map.is_gather || is_known_zip || stock_is_wide(map)) {
    return leave(reason::as_fast);
  }
  // Stock gives a functor of the index shorter blocks, which suit it better if it diverges or reads much.
  if (!is_known && in.bytes == 0) {
    return leave(map.out_bytes <= 2 ? reason::functor : reason::as_fast);
  }
  const bool is_too_narrow = are_too_narrow_for_stock(map.out_bytes, in.bytes);
  if (map.has_nested_input) {
    // An unknown functor may look at only one part of a zip, and stock then fetches no other.
    const size_t max_bytes = !is_known && in.runs > 1 ? max_unknown_zip_bytes : max_nested_element_bytes;
    const bool has_short_parts = larger(in.widest_bytes, map.out_bytes) <= 2;
    const bool wastes_little = is_known || in.runs == 1 || (in.runs == 2 && in.bytes == 2);
    return take_if((has_short_parts || is_too_narrow) && map.out_bytes + in.bytes <= max_bytes,
                   wastes_little);
  }
  const bool is_stored_in_parts = in.bytes != 0 && map.out_bytes >= min_struct_bytes &&
                                  map.out_bytes >= min_struct_stores * map.out_alignment &&
                                  fits_tile(map.out_bytes, in.bytes);
  return is_stored_in_parts ? take(min_thread_structs) : take_if(is_too_narrow, /*is_early=*/true);
}

inline bool has_wide_bus() {
  int bits = 0;
  cuda::check(cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, current_device()),
              "thrust_ext: failed to query the device");
  return bits > max_short_tile_bus_bits;
}

template <class Call>
struct maps : Call {
  static constexpr verdict per_thread = cuda::choose_map(Call::shape);
  static constexpr verdict gain = per_thread.why == reason::none ? take() : per_thread;

  // Arrays that overlap in part get no special care: they race on stock too.
  template <class Out, class Op, class... In>
  static reason why_not_now(size_t count, const Out& out, const Op& /*op*/, const In&... in) {
    if (count / resident_threads() <
        detail::larger(per_thread.least_count, tile_tuning<Out, In...>.round_elements)) {
      return reason::size;
    }
    if (!cuda::are_in_device_memory(out, in...)) {
      return reason::memory;
    }
    return detail::unless(cuda::starts_word(out + cuda::head_of(out, count)), reason::element);
  }

  template <class Policy, class Out, class Op, class... In>
  static const char* run(Policy& policy, std::ptrdiff_t /*found*/, size_t count, const Out& out, Op op,
                         const In&... in) {
    constexpr map_tuning tuning = tile_tuning<Out, In...>;
    const size_t waves = count / (resident_threads() * tuning.round_elements);
    const bool needs_long_tiles = cuda::suits_long_tiles(tuning, waves) && cuda::has_wide_bus();
    const size_t rounds = needs_long_tiles ? tuning.rounds : cuda::short_tile_rounds(tuning, waves);
    using kernel = std::conditional_t<Call::shape.is_generator, generate_kernel, transform_kernel>;
    cuda::launch<kernel>(map_plan<Out, In...>(out, count, rounds, in...), cuda::stream_of(policy), op);
    cuda::finish(policy);
    return "wide";
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
