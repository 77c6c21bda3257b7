// Which calls are faster than on stock on CUDA, and from what size.
//
// The counts of a map and of a sort are for each thread that the GPU runs at once.
#pragma once

#include <thrust_ext/detail/verdict.h>
#include <thrust_ext/system/cuda/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

struct system {
  static constexpr const char* name = "cuda";
  static constexpr bool is_cuda = true;
  static constexpr bool is_parallel = true;
  static constexpr bool uses_workers = false;

  // Newer stock writes many aligned 8-byte numbers as fast as we do, and faster beside another kernel.
  template <class T>
  static bool stock_fills_as_fast(const T* first, size_t count) {
    constexpr size_t min_bytes = size_t{4} << 20;
    return stock_widens_generators && std::is_arithmetic_v<T> && sizeof(T) == 8 &&
           count * sizeof(T) >= min_bytes && detail::address_of(first) % max_word_bytes == 0;
  }
};

// A lone element may hold another object's members in its padding, which stock's assignment spares.
constexpr verdict choose(system /*system*/, const fill_shape& fill) {
  return take(path::usual, fill.may_share_padding ? 2 : 1);
}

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
  return gains ? take(path::usual, is_early ? 1 : late_count) : leave(reason::as_fast);
}

// Whether stock has a wide path of its own for the map. That does not see through a zip.
constexpr bool stock_is_wide(const map_shape& map) {
  const bool is_widened = (stock_widens_proclaimed_functors && map.functor.proclaims_copyable) ||
                          (stock_widens_generators && map.is_generator);
  const bool is_copied_in_bulk = stock_fetches_in_bulk && map.functor.proclaims_copyable &&
                                 map.in.bytes != 0 && map.reads_only_memory && !map.has_nested_input &&
                                 map.out_bytes <= 4;
  return (is_widened && !map.has_zipped_input) || is_copied_in_bulk;
}

constexpr verdict choose(system /*system*/, const map_shape& map) {
  const footprint in = map.in;
  const bool is_known = map.functor.is_known;
  if (map.is_gather || stock_is_wide(map)) {
    return leave(reason::as_fast);
  }
  // Stock gives a functor of the index shorter blocks, which suit it better if it diverges or reads much.
  if (!is_known && in.bytes == 0) {
    return leave(map.out_bytes == 1 || map.out_bytes == 2 ? reason::functor : reason::as_fast);
  }
  // In a `for_each` every run is fetched, even one that the functor only writes.
  if (map.out_bytes == 0) {
    const bool has_few_bytes = in.bytes <= 2 || (in.widest_bytes == 1 && in.runs <= 4);
    return take_if(in.runs != 0 && has_few_bytes, /*is_early=*/false);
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
  return is_stored_in_parts ? take(path::usual, min_thread_structs)
                            : take_if(is_too_narrow, /*is_early=*/true);
}

// From CCCL 3.3 on, stock needs fewer launches for a long search than we do, and stops sooner in a heavy
// predicate.
constexpr bool gains_only_when_short(const fold_shape& fold) {
  return fold.kind == fold_kind::search && stock_searches_in_one_launch;
}

constexpr verdict choose(system /*system*/, const fold_shape& fold) {
  // Without fetching ahead, which an unknown functor of a zip forbids, a count gains nothing.
  const bool takes_any_functor =
      fold.kind == fold_kind::search ? !stock_searches_in_one_launch : !fold.has_zipped_input;
  return fold.functor.is_known || takes_any_functor ? take(path::usual) : leave(reason::functor);
}

// A survey keeps two words in registers for each column.
inline constexpr size_t max_key_columns = 8;

// Narrower values are quicker to carry through every pass than to gather, and so are those of a sort with few
// passes.
constexpr bool gathers_values(const radix_shape& sort) {
  return sort.values.bytes >= 16 && sort.keys.bytes * sort.values.bytes >= 64;
}

// From this count on, a survey of the keys is likely to save more than it costs. Of plain keys, only a wide
// integer may well leave whole bytes unused.
constexpr size_t least_surveyed_count(const radix_shape& sort) {
  constexpr size_t least_zips = 4;
  constexpr size_t least_bytes = 128;
  const size_t moved_bytes =
      sort.keys.bytes + (gathers_values(sort) ? sizeof(std::uint32_t) : sort.values.bytes);
  return sort.keys.runs > 1                           ? least_zips
         : sort.has_float_keys || sort.keys.bytes < 4 ? SIZE_MAX
                                                      : ceil_div(least_bytes, moved_bytes);
}

// With more bits than this, a survey has saved nothing. A pass sorts by 8, and an odd number of passes needs
// a copy back. Stock merge-sorts a zip, which takes longer for each key as the count grows.
constexpr unsigned max_useful_bits(const radix_shape& sort, size_t count) {
  if (sort.keys.runs > 1) {
    return count >= 16 ? 64 : count >= 8 ? 48 : 40;
  }
  return 8 * static_cast<unsigned>(larger(sort.keys.bytes, 2) - 2);
}

constexpr bool needs_more_memory(const radix_shape& sort) {
  return sort.keys.runs > 1 || (gathers_values(sort) && sort.keys.bytes < 4);
}

constexpr verdict choose(system /*system*/, const radix_shape& sort) {
  if (sort.keys.runs > max_key_columns) {
    return leave(reason::element);
  }
  const size_t least_surveyed = least_surveyed_count(sort);
  if (!gathers_values(sort)) {
    return least_surveyed == SIZE_MAX ? leave(reason::as_fast) : take(path::usual, least_surveyed);
  }
  const size_t least_gathered = sort.values.bytes >= 32 ? 1 : sort.values.bytes >= 24 ? 2 : 8;
  return take(path::gather, sort.keys.runs > 1 ? least_surveyed : least_gathered);
}

}  // namespace detail::cuda

namespace detail {
using cuda::choose;
}  // namespace detail
THRUST_EXT_NAMESPACE_END
