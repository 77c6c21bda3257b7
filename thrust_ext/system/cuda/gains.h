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
// With fewer elements than this for each thread, newer stock copies a zip faster if another kernel shares the
// card.
inline constexpr size_t min_thread_zip_copies = 128;

// A map that is not `is_early` is taken only on long ranges. On shorter ones stock, which gives a thread two
// elements, shares out a heavy functor more evenly, and reads cached elements as fast as tiles do.
constexpr verdict take_if(bool gains, bool is_early = true, path way = path::tiles) {
  constexpr size_t late_count = 64;
  return gains ? take(way, is_early ? 1 : late_count) : leave(reason::as_fast);
}

constexpr bool stock_widens(const map_shape& map) {
  return (stock_widens_proclaimed_functors && map.functor.proclaims_copyable) ||
         (stock_widens_generators && map.is_generator);
}

// Whether stock has a wide path of its own for the map. That does not see through a zip or an index.
constexpr bool stock_is_wide(const map_shape& map) {
  const bool has_words = stock_widens(map) && map.in.indirect_bytes == 0 && !map.has_zipped_input &&
                         (map.kind == output_kind::array || map.in.bytes != 0);
  const bool has_bulk_copies = stock_fetches_in_bulk && map.functor.proclaims_copyable && map.in.bytes != 0 &&
                               map.reads_only_memory && !map.has_nested_input && map.out.bytes <= 4;
  return has_words || has_bulk_copies;
}

// Wider elements, gathers, scatters and heavy functors can lose to stock.
constexpr verdict choose_selection(const map_shape& map) {
  const footprint all = map.out + map.stencil + map.in;
  const bool is_narrow =
      all.indirect_bytes == 0 && all.bytes <= 2 * max_nested_element_bytes && all.widest_bytes <= 2;
  if (is_narrow && !(map.has_known_op && map.may_test_ahead)) {
    return leave(reason::functor);
  }
  return take_if(map.stencil.bytes != 0 && is_narrow, map.functor.is_known && all.widest_bytes == 1);
}

constexpr verdict choose(system /*system*/, const map_shape& map) {
  const footprint out = map.out;
  const footprint in = map.in;
  const footprint all = out + in;
  const bool is_known = map.functor.is_known;
  const bool is_narrow = all.widest_bytes <= 2 && all.bytes <= max_nested_element_bytes;
  const bool is_small = out.bytes <= 4 && are_too_narrow_for_stock(out.bytes, in.bytes);
  if (map.kind == output_kind::selection) {
    return choose_selection(map);
  }
  if (stock_is_wide(map)) {
    return leave(reason::as_fast);
  }
  // Stock gives a functor of the index shorter blocks, which suit it better if it diverges or reads much.
  if (!is_known && in.bytes == 0) {
    return leave(out.bytes <= 2 && map.kind != output_kind::none ? reason::functor : reason::as_fast);
  }
  // Every run is fetched, even one that the functor only writes.
  if (map.kind == output_kind::none) {
    return take_if(
        in.runs != 0 && in.indirect_bytes == 0 && (in.bytes <= 2 || (in.widest_bytes == 1 && in.runs <= 4)),
        false);
  }
  // A scatter gains a fifth on bytes, and loses a tenth if it transposes them.
  if (out.bytes == 0 || out.indirect_bytes != 0) {
    return leave(reason::as_fast);
  }
  if (in.indirect_bytes != 0) {
    const bool is_plain_gather =
        map.kind == output_kind::array && map.inputs == 1 && in.runs == 1 && in.bytes <= 8;
    return take_if(is_plain_gather && larger(in.indirect_bytes, out.bytes) <= 4, true, path::gather);
  }
  // Newer stock has a wide swap for two plain ranges.
  if (map.is_swap) {
    return take_if(map.has_nested_input || !stock_widens_proclaimed_functors || all.widest_bytes == 1,
                   all.widest_bytes == 1, all.widest_bytes >= 4 ? path::swap : path::tiles);
  }
  if (!map.is_fetched_on_stock) {
    return take_if(is_narrow, is_known);
  }
  if (map.has_nested_input) {
    // Newer stock copies a zip in short steps, whatever its elements.
    const bool copies_zips = stock_widens(map) && in.runs == 2 && out.runs == 2 && all.widest_bytes <= 8;
    // An unknown functor may look at only one part of a zip, and stock then fetches no other.
    const bool may_waste_too_much = !is_known && in.runs > 1 && all.bytes > max_unknown_zip_bytes;
    if (copies_zips) {
      return take(path::tiles, min_thread_zip_copies);
    }
    return take_if((is_narrow || is_small) && !may_waste_too_much,
                   is_known || in.runs == 1 || (in.runs == 2 && in.bytes == 2));
  }
  if (map.kind == output_kind::nested) {
    return take_if(in.runs == 0 ? is_narrow && out.widest_bytes <= (stock_widens_generators ? 2 : 1)
                                : is_small);
  }
  const bool is_stored_in_parts = in.bytes != 0 && out.bytes >= min_struct_bytes &&
                                  out.bytes >= min_struct_stores * map.out_alignment &&
                                  fits_tile(out.bytes, in.bytes);
  return is_stored_in_parts ? take(path::tiles, min_thread_structs)
                            : take_if(are_too_narrow_for_stock(out.bytes, in.bytes));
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

// A survey of narrow keys stages each column in shared memory, which could not hold many more.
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
